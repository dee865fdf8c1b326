"""Agreement on the categories themselves: the model's, and that counted in the data."""

from itertools import combinations

import numpy as np

from reliability.codes import Grouping
from reliability.data.design.structure import Structure
from reliability.data.ratings import Ratings
from reliability.models.forms import ONE_WAY, RANDOM, Form, form_name
from reliability.models.latent_fit import Observed
from reliability.models.latent_study import LatentStudy


def is_observable(form: Form) -> bool:
    """Nobody sees a mean of latent scores, or ratings with the raters' shifts taken out."""
    return form.definition == "agreement" and not form.average


def observable(study: LatentStudy) -> Form:
    """The headline or, failing that, absolute agreement of single ratings in its model."""
    form = study.headline
    if is_observable(form):
        return form
    model = RANDOM if form.model != ONE_WAY and study.models.incomparable else form.model
    return study.form(form_name(model, "agreement") + " unadjusted" * (not form.adjusted))


def by_model(study: LatentStudy, form: Form) -> Observed:
    return study.behind(form).observed(form.ratio, study.settings.confidence_level)


def differing(structure: Structure, form: Form) -> list[str]:
    """The facets in which the two ratings of `form` differ."""
    return [facet for facet in structure.facets if facet in form.ratio.error]


def in_the_data(ratings: Ratings, structure: Structure, form: Form) -> tuple[int, int]:
    """How many of a subject's pairs of ratings, of the kind that `form` is about, agree; of all."""
    apart = differing(structure, form)
    same = [f for f in structure.facets if f not in apart and form.model != ONE_WAY]
    category, counts = Grouping.of(ratings.scores.astype(np.intp)), np.zeros(2, dtype=np.int64)
    # Pairs that differ in every facet, by inclusion and exclusion of those that share some.
    for size in range(len(apart) + 1):
        for shared in combinations(apart, size):
            cells = ratings.cells("subject", *same, *shared)
            pairs = [g.counts @ (g.counts - 1) // 2 for g in (cells.cross(category), cells)]
            counts += (-1) ** size * np.array(pairs)
    return int(counts[0]), int(counts[1])
