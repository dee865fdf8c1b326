"""Plain words for the columns of a categorical covariate, which tables key by patsy's names."""

import re
from collections.abc import Iterator
from itertools import chain, product
from typing import Any

from reliability.data.labels import plain

_WRAPPED = re.compile(r"C\((\w+)(?:,.*)?\)")


def contrast_label(column: object, level: object, reference: object) -> str:
    return f"{column} ({plain(level)} vs {plain(reference)})"


def formula_labels(design: Any) -> dict[str, str]:
    """By column name, from a patsy DesignInfo."""
    labels = {}
    for subterm in chain.from_iterable(design.term_codings.values()):
        parts = [list(_named(design.factor_infos[f], subterm)) for f in subterm.factors]
        for pieces in product(*parts):
            labels[":".join(name for name, _ in pieces)] = " × ".join(label for _, label in pieces)
    return labels


def _named(info: Any, subterm: Any) -> Iterator[tuple[str, str]]:
    """Each column of one factor. Codings other than against a reference keep patsy's names."""
    code = info.factor.name()
    if info.type == "numerical":
        suffixes = [f"[{i}]" for i in range(info.num_columns)] if info.num_columns > 1 else [""]
        yield from ((code + suffix, code + suffix) for suffix in suffixes)
        return
    coding = subterm.contrast_matrices[info.factor]
    column = wrapped[1] if (wrapped := _WRAPPED.fullmatch(code)) else code
    unused = [c for c, row in zip(info.categories, coding.matrix, strict=True) if not row.any()]
    for suffix, weights in zip(coding.column_suffixes, coding.matrix.T, strict=True):
        if suffix.startswith("[T.") and unused:
            level = info.categories[weights.argmax()]
            yield code + suffix, contrast_label(column, level, unused[0])
        else:
            yield code + suffix, code + suffix
