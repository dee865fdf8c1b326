import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from reliability.codes import Grouping, connected_groups


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.lists(st.integers(1, 300), min_size=2, max_size=4))
def test_connected_groups_are_those_of_scipy(seed, sizes):
    rng = np.random.default_rng(seed)
    first, *others = (Grouping.of(rng.integers(size, size=100)) for size in sizes)
    shared = np.any([g.codes[:, None] == g.codes for g in (first, *others)], axis=0)
    order = np.argsort(first.codes, kind="stable")
    size, labels = connected_components(coo_array(shared[np.ix_(order, order)]))
    groups = connected_groups(first, *others)
    assert (groups.size, groups.codes[order].tolist()) == (size, labels.tolist())


def test_a_long_chain_in_any_order_is_one_group():
    rng, links = np.random.default_rng(0), np.arange(40_000)
    first, second = (rng.permutation(20_001)[(links + shift) // 2] for shift in (0, 1))
    assert connected_groups(Grouping.of(first), Grouping.of(second)).size == 1
