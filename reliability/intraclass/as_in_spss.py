"""What the closed form of SPSS RELIABILITY makes of the ratings behind a REML result."""

from dataclasses import dataclass

import numpy as np

from reliability.data.design.structure import Structure, describe
from reliability.intervals.components import F
from reliability.intervals.estimate import Estimate
from reliability.models.closed_form import ClosedForm, mean_squares
from reliability.models.estimates import untested
from reliability.models.forms import Form
from reliability.models.settings import Settings
from reliability.models.study import Study


@dataclass(frozen=True)
class AsInSpss:
    estimate: Estimate  # of the headline
    left_out: int  # subjects with gaps


def has_spss_twin(form: Form, structure: Structure, settings: Settings) -> bool:
    other_k = form.average and settings.k not in (None, structure.k)
    return structure.plain and not other_k and form.family != "ranking"


def as_in_spss(study: Study) -> AsInSpss | None:
    """The headline by SPSS's method, or None if RELIABILITY lacks the design or the form."""
    structure, ratings, form = study.structure, study.ratings, study.headline
    if study.adjusted or not has_spss_twin(form, structure, study.settings):
        return None
    left_out = 0
    if not structure.complete:
        if structure.primary is None:
            return None
        subject = ratings.factors["subject"]
        complete = subject.counts == structure.sizes[structure.primary]
        if complete.sum() < 3:
            return None
        ratings, left_out = ratings.take(np.flatnonzero(complete[subject.codes])), (~complete).sum()
        structure = describe(ratings)
    anova = ClosedForm(mean_squares(ratings, structure.primary), structure, study.settings)
    twin = anova.form(form.name) if form.average else form  # a mean may be of more ratings now
    return AsInSpss(untested(anova.components(twin), twin, study.settings, F), int(left_out))
