"""What saves the engine time must leave the results as they are."""

import numpy as np
import pandas as pd
import pytest

import reliability as rel
from reliability.latent import grids, profiles


def two_readers_twice(seed, n=20, interaction_sd=0.3, residual_sd=0.6):
    random = np.random.default_rng(seed)
    shapes = (n, 1, 1), (n, 2, 1), (n, 1, 2), (n, 2, 2)
    sds = 2, interaction_sd, interaction_sd, residual_sd
    latent = sum(sd * random.normal(size=shape) for sd, shape in zip(sds, shapes, strict=True))
    roles = dict(zip(["subject", "rater", "occasion"], np.indices(latent.shape), strict=True))
    columns = roles | {"score": np.digitize(latent, (-1, 1))}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def figures(frame):
    result = rel.icc(frame, **{name: name for name in frame}, family="ordinal")
    return result.table[["value", "low", "high"]].to_numpy()


@pytest.mark.parametrize("seed", [1, 7])
def test_a_profiles_shortcuts_move_no_limit(seed, monkeypatch):
    frame = two_readers_twice(seed)
    usual = figures(frame)
    monkeypatch.setattr(profiles, "_LEVELLED_OFF", np.inf)
    monkeypatch.setattr(profiles, "_SHORT_STEP", 0)
    assert usual == pytest.approx(figures(frame), abs=0.002)  # a fifth of a printed digit


def test_the_floor_on_the_residual_moves_no_printed_figure(monkeypatch):
    frame = two_readers_twice(0, interaction_sd=1, residual_sd=0)
    usual = figures(frame)
    monkeypatch.setattr(grids, "LEAST_FINER", 0.005)
    assert usual == pytest.approx(figures(frame), abs=0.005)  # half a printed digit
