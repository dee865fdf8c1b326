"""The tests of rank correlations, against SciPy's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import reliability as rel


def kendall_p(pairs):
    return rel.rank_correlation(np.asarray(pairs, dtype=float), method="kendall").test.p


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from([9, 20, 33, 34, 200]),
    st.sampled_from([0, 1, 9]),
    st.sampled_from([-1, 0, 1]),
)
def test_tau_with_and_without_ties(seed, n, decimals, slope):
    x, noise = np.random.default_rng(seed).normal(size=(2, n))
    pairs = np.c_[x, slope * x + 2 * noise].round(decimals)
    assert kendall_p(pairs) == pytest.approx(stats.kendalltau(*pairs.T).pvalue, rel=1e-9, abs=0)


@pytest.mark.parametrize("n", [40, 150, 1000])
def test_tau_with_one_pair_out_of_order(n):
    pairs = np.c_[np.arange(n), [1, 0, *range(2, n)]]
    assert kendall_p(pairs) == pytest.approx(stats.kendalltau(*pairs.T).pvalue, rel=1e-9, abs=0)
