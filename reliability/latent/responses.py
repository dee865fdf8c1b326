"""What each rating says of its latent score: that it lies below, above, between or at bounds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from reliability.arrays import Floats, Integers
from reliability.codes import renumbered
from reliability.errors import RatingsError
from reliability.latent.links import LINKS, Link
from reliability.messages import Message, require_choice

EXACT, BELOW, ABOVE, BETWEEN = range(4)


@dataclass(frozen=True, eq=False)
class Response:
    """A rating's bound is `offsets` plus the threshold that `cuts` names.

    One that lies BETWEEN has the threshold before as its lower bound. Censored scores are
    standardised, and have one threshold: minus their intercept.
    """

    kinds: Integers
    cuts: Integers
    offsets: Floats
    scores: Floats  # rough latent scores, for starting values
    thresholds: Floats  # starting values
    link: Link
    used: Integers | None = None  # the categories that occur; None for censored scores
    mean: float = 0.0
    sd: float = 1.0

    @property
    def categorical(self) -> bool:
        return self.used is not None

    @cached_property
    def n_exact(self) -> int:
        return int((self.kinds == EXACT).sum())

    @cached_property
    def farthest(self) -> float:
        """Of censored scores from their mean, in SDs."""
        return float(np.abs(self.offsets).max())


def categories(codes: Integers, link: str = "probit") -> Response:
    """Binary or ordinal ratings, coded 0, 1, ... in order. A code may go unused."""
    require_choice("link", link, LINKS)
    ranks, used = renumbered(np.asarray(codes, dtype=np.intp))
    if len(used) < 2:
        raise RatingsError(
            Message(
                "Every rating is in the same category, so there is no variation to analyse.",
                kind="no variation",
            )
        )
    shares = np.bincount(ranks) / len(ranks)
    below, last = shares.cumsum(), len(used) - 1
    return Response(
        np.where(ranks == 0, BELOW, np.where(ranks == last, ABOVE, BETWEEN)),
        np.minimum(ranks, last - 1),
        np.zeros(len(ranks)),
        ndtri(below - shares / 2)[ranks],
        ndtri(below[:-1]),
        LINKS[link],
        used,
    )


def censored(scores: Floats, sides: Integers) -> Response:
    """Normal scores. `sides` is 0 if exact, -1 if at or below the score, and 1 if at or above."""
    scores, sides = np.asarray(scores, dtype=float), np.asarray(sides)
    if len(np.unique(scores[sides == 0])) < 2:
        raise RatingsError(
            Message(
                "Fewer than two different scores lie within the limits, so their spread cannot "
                "be estimated. Code the scores as categories, and {pass} {family='ordinal'}.",
                kind="all censored",
            )
        )
    mean, sd = float(scores.mean()), float(scores.std())
    standard = (scores - mean) / sd
    return Response(
        np.where(sides == 0, EXACT, np.where(sides < 0, BELOW, ABOVE)),
        np.zeros(len(scores), dtype=np.intp),
        standard,
        standard + sides / 2,
        np.zeros(1),
        LINKS["probit"],
        mean=mean,
        sd=sd,
    )
