"""What a methods paragraph says of a fit, without the fit."""

from collections.abc import Mapping
from dataclasses import dataclass

from reliability.data.design.structure import Structure
from reliability.models.forms import Form
from reliability.models.protocol import Estimator, Model


@dataclass(frozen=True, eq=False)
class Outline:
    form: Form  # the headline
    structure: Structure
    estimator: Estimator
    adjusted: bool
    terms: tuple[str, ...]
    fixed_terms: tuple[str, ...]
    merged: Mapping[str, str]

    @classmethod
    def of(cls, model: Model) -> "Outline":
        form = model.headline
        variances = model.components(form)
        terms = tuple(variances.names), tuple(variances.fixed_names), dict(variances.merged)
        return cls(form, model.structure, model.estimator, model.adjusted, *terms)
