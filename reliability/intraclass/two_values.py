"""Yes/no scores that were analysed as numbers, and the latent ICC that belongs beside them."""

from collections.abc import Iterator
from dataclasses import replace

from reliability.data.ratings import Grades, Ratings
from reliability.document import with_interval
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate
from reliability.messages import Message
from reliability.models.estimates import estimate
from reliability.models.oddities import two_valued
from reliability.models.study import Study

_MOST_INTEGRALS = 2  # three nested ones can take many seconds, which nobody asked to wait


def two_values(ratings: Ratings | None) -> tuple[float, float] | None:
    if ratings is None or not ratings.exact or len(set(ratings.scores[:20].tolist())) > 2:
        return None
    if not two_valued(ratings.scores[None])[0]:
        return None
    return float(ratings.as_typed.min()), float(ratings.as_typed.max())


def latent_icc(study: Study) -> Estimate | None:
    """The headline as `family="binary"` gives it, unless that would be refused or slow."""
    from reliability.latent.nesting import arrange
    from reliability.models.latent_study import LatentStudy

    codes = 1.0 * (study.ratings.scores > study.ratings.scores.min())
    ratings = replace(study.ratings, scores=codes, grades=Grades(("no", "yes"), "probit"))
    latent = LatentStudy(ratings, codes[None], replace(study.settings, interval="auto"))
    try:
        if len(arrange(study.models.identified.terms, "subject").inner) > _MOST_INTEGRALS:
            return None
        form = latent.form(study.headline.name)
        form = latent.form(form.single) if form.average else form
        fitted = estimate(latent.components(form), form, latent.settings, "")
    except RatingsError:
        return None
    return replace(fitted, name=form.title)


def note(ratings: Ratings | None) -> Iterator[Message]:
    if values := two_values(ratings):
        yield Message(
            "The scores are yes/no: each is {no:g} or {yes:g}. Their ICC is then close to a kappa, "
            "and falls as either value gets rare; no minimal detectable change applies. For a "
            "model made for such scores, give {icc()} {family='binary'}.",
            kind="two values",
            no=values[0],
            yes=values[1],
        )


def beside(latent: Estimate | None, verb: str) -> str:
    if latent is None:
        return ""
    return (
        f"For the continuous score taken to lie behind these yes/no scores, the {latent.name} "
        f"{verb} {with_interval(latent)}."
    )


def method(latent: Estimate | None) -> str:
    if latent is None:
        return ""
    return (
        "The latent ICC came from a mixed probit model with the same terms, and its interval from "
        "a construction of the software's own on the profile likelihood."
    )
