"""The tables that ICCs of categories and censored scores have of their own."""

from collections.abc import Iterator

import pandas as pd

from reliability.components.latent_blocks import on_latent_scale
from reliability.document import FULL, SCREEN, Estimated, Number, Quantity, Stub, Table
from reliability.document.blocks import Lazy
from reliability.document.columns import whole
from reliability.document.numbers import measure
from reliability.intraclass.coefficients import Coefficients
from reliability.intraclass.tables import all_zero
from reliability.models.biases import NOT_ESTIMABLE, PREDICTED, shrunk_to_zero
from reliability.wording.names import Nouns, bias_word, capitalised

_MOST_ON_SCREEN = 12


def has_few_raters(result: Coefficients) -> bool:
    """Whether the first screen has room for a line each."""
    return result.structure.sizes.get(result.structure.primary or "", 0) <= _MOST_ON_SCREEN


def raters(result: Coefficients, frame: Lazy[pd.DataFrame], quantity: Quantity) -> Table:
    role, level, nouns = result.structure.facets[0], result.headline.level, Nouns(result.ratings)
    noun = nouns.one(role)
    first = [Stub(capitalised(noun)), Number("n", "Ratings", whole)]
    word, latent = bias_word(result.study.headline, role), result.study.headline.latent
    if not latent:
        heading = quantity.on(result.transform).heading("Bias")
        bias = Estimated("bias", heading, level, measure, joined=True)
        columns = [*first, Number("censored", "Censored", whole), bias]
    else:
        columns = [*first, Estimated("bias", word, level, on_latent_scale)]
    where = SCREEN | FULL if latent and has_few_raters(result) else FULL

    def legend() -> Iterator[str]:
        if (kind := result.biases[1]) == NOT_ESTIMABLE:
            yield f"This design cannot estimate the effect of each {noun}."
        elif latent:
            yield (
                f"In SDs of the latent score. Above zero means higher categories than the average "
                f"{noun}{'; shrunk towards zero' * (kind == PREDICTED)}."
            )
        elif kind == PREDICTED:
            yield "Biases are predicted by the model, and so shrunk towards zero."
        if shrunk_to_zero(result.biases):
            yield all_zero(noun, word.lower())

    return Table(f"{word} of each {noun}", frame, columns, where, name="raters", footnotes=legend)
