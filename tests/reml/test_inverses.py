"""Each route to an inverse against NumPy's."""

import numpy as np
import pytest

from reliability.reml import inverses

# One column; many small ones; a few; one that is halved; one for LAPACK.
SHAPES = [(3, 4, 1), (200, 3), (2, 90, 6), (2, 7), (2, 61), (1, 130)]


def stack(shape, monkeypatch):
    monkeypatch.setattr(inverses, "_LAPACK_SIZE", 100)
    roots = np.random.default_rng(0).normal(size=(*shape, shape[-1] + 2))
    return roots @ roots.swapaxes(-1, -2)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_diagonal_of_any_magnitude(shape, monkeypatch):
    matrices = stack(shape, monkeypatch)
    added = 10.0 ** np.random.default_rng(1).integers(-12, 31, size=shape)
    whole = matrices + added[..., None] * np.eye(shape[-1])
    root = np.sqrt(whole.diagonal(0, -2, -1))
    scale = root[..., None] * root[..., None, :]

    inverse, log_determinant = inverses.invert(matrices, added)
    assert inverse * scale == pytest.approx(np.linalg.inv(whole / scale), abs=1e-9)
    expected = np.linalg.slogdet(whole / scale)[1] + 2 * np.log(root).sum(axis=-1)
    assert log_determinant == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", [(200, 3), (2, 7), (2, 130)])
def test_a_singular_member_spoils_no_other(shape, monkeypatch):
    matrices = stack(shape, monkeypatch)
    matrices[0] *= -1
    inverse, log_determinant = inverses.invert(matrices, np.zeros(shape))
    assert np.isnan(log_determinant[0])
    assert inverse[1:] == pytest.approx(np.linalg.inv(matrices[1:]), rel=1e-6, abs=1e-9)
