"""The reliability of a mean over other numbers of raters, visits or replicates."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.components.projection import project
from reliability.data.design.structure import REPLICATE, Structure
from reliability.errors import RatingsError
from reliability.intervals.quantities import Ratio
from reliability.messages import Argument, Message
from reliability.models.forms import (
    ONE_WAY,
    reliability,
)
from reliability.models.protocol import Model

Sizes = float | Sequence[float] | None


def projected(study: Model, given: Mapping[str, Sizes]) -> pd.DataFrame:
    form, settings = study.headline, study.settings
    structure = _headline_structure(study)
    sizes = {name: size for name, size in given.items() if size is not None}
    sizes = sizes or {"raters": [1, 2, 3, 4, 5]}
    facets = {name: name.removesuffix("s") for name in sizes}
    if "raters" in facets:
        facets["raters"] = structure.primary or REPLICATE
    known = {*structure.facets, *[REPLICATE] * (structure.replicated or not structure.facets)}
    for name, facet in facets.items():
        repeated = name != "raters" and facet == facets.get("raters")
        if (facet not in known or repeated) and any(pd.Series(sizes[name]) != 1):
            fault = (
                "This study has no {name} of a subject apart from its other facets, so it "
                "cannot show what more of them would add. Leave out {argument}."
            )
            raise RatingsError(Message(fault, name=name, argument=Argument(name)))

    def ratio(definition: str, counts: Mapping[str, float]) -> Ratio:
        by_facet = {facets[name]: count for name, count in counts.items() if count != 1}
        return reliability(structure, definition, by_facet)

    return project(study.components(form), ratio, sizes, settings.method, settings.tail)


def reliability_of_means(study: Model, definition: str, counts: Iterable[float]) -> Floats:
    """A row of value, low and high for a mean over each number of raters."""
    form, settings = study.headline, study.settings
    structure, components = _headline_structure(study), study.components(form)
    method = settings.method
    facet = structure.primary or REPLICATE
    ratios = (reliability(structure, definition, {facet: count}) for count in counts)
    return np.array([components.coefficient(r, method, settings.tail).first() for r in ratios])


def _headline_structure(study: Model) -> Structure:
    return study.structure.one_way() if study.headline.model == ONE_WAY else study.structure
