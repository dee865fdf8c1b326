"""The scales on which scores can be analysed, and what each means in print."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats
from reliability.messages import Argument, Message, joined
from reliability.words import counted

TransformName = Literal["log", "sqrt", "log1p", "rank"]


@dataclass(frozen=True)
class Transform:
    """`function` takes each score alone. Ranks need the other scores, and come in `among`."""

    name: str | None = None
    function: Callable[[Floats], Floats] = np.asarray
    inverse: Callable[[Floats], Floats] = np.asarray
    least: float = -np.inf
    takes_least: bool = True
    units: str = ""  # in place of the score's own
    values: str = ""  # ends "Scores were analysed as ..."
    variable: str = "{}"  # the name of a transformed column
    sem: str = ""  # what an SEM means, if that needs saying
    gives_ratios: bool = False  # differences are ratios of scores, and an SEM is a CV
    ranks: bool = False

    def refuses(self, scores: Floats) -> Booleans:
        return scores < self.least if self.takes_least else scores <= self.least

    def among(self, scores: Floats) -> Floats:
        """The last step, once it is known which scores (along the last axis) are analysed."""
        if not self.ranks:
            return scores
        ranks = pd.DataFrame(np.atleast_2d(scores).T).rank()
        return (100 * (ranks - 0.5) / ranks.count()).to_numpy().T.reshape(scores.shape).copy()

    @property
    def sentence(self) -> str:
        return self.values and f"Scores were analysed as {self.values}."

    @property
    def in_title(self) -> str:
        return self.units and f" ({self.units})"

    @property
    def on_scale(self) -> str:
        return self.units and f" on the {self.units}"

    @property
    def refused(self) -> str:
        """'scores of zero or less'."""
        return "negative scores" if self.takes_least else "scores of zero or less"

    def refusal(self, bad: Floats, place: str, offered: Iterable[str], *, censors: bool) -> Message:
        """For the `bad` scores, of which the first is in `place`. It names what would take them.

        The refusing call has the `offered` transforms, and takes a detection limit if it `censors`.
        """
        fault = Message(
            "{given} needs {wanted}, but {count} {limit} {verb} found, the first in {place}.",
            given=Argument("transform", self.name),
            wanted="scores of zero or more" if self.takes_least else "positive scores",
            count=counted(len(bad), "score"),
            limit="below zero" if self.takes_least else "of zero or less",
            verb="was" if len(bad) == 1 else "were",
            place=place,
        )
        others = [
            Message("{other}", other=Argument("transform", name))
            for name in offered
            if not TRANSFORMS[name].refuses(bad).any()
        ]
        choices = joined([joined(others[:-1], ", ") if others[1:] else "", *others[-1:]], " or ")
        advice = Message("If they are true values, use {choices}.", choices=choices)
        code = Message("If they are codes for a missing value, name them with {missing=}.")
        limit = Message(
            "If they stand for results below a detection limit, give {call}that limit with "
            "{censored_below=}.",
            call="" if censors else Message("{icc()} "),
        )
        return joined([fault, joined([limit, advice if others else "", code])], "\n")


_EVERY = (
    Transform(),
    Transform(
        "log",
        np.log,
        np.exp,
        least=0,
        takes_least=False,
        units="log scale",
        values="natural logarithms",
        variable="ln({})",
        gives_ratios=True,
    ),
    Transform(
        "sqrt",
        np.sqrt,
        lambda roots: np.maximum(roots, 0) ** 2,
        least=0,
        units="square-root scale",
        values="square roots",
        variable="sqrt({})",
        sem="To judge a change, take the square root of both scores and compare their difference "
        "with the minimal detectable change.",
    ),
    Transform(
        "log1p",
        np.log1p,
        np.expm1,
        least=0,
        units="log(1 + x) scale",
        values="natural logarithms after adding 1",
        variable="ln(1+{})",
        sem="To judge a change, take log(1 + score) of both scores and compare their difference "
        "with the minimal detectable change. Results on this scale depend on the score's units.",
    ),
    Transform(
        "rank",
        units="percentile scale",
        values="percentile ranks among all the scores used, with ties given their mean rank",
        variable="rank({})",
        sem="Errors are in percentile points of this sample, and do not carry over to others.",
        ranks=True,
    ),
)
TRANSFORMS = {transform.name: transform for transform in _EVERY}
