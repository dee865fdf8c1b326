"""A patsy right-hand side to columns of fixed effects."""

import ast
import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.data.arguments import find_column
from reliability.data.predictors.contrasts import formula_labels
from reliability.errors import RatingsError
from reliability.messages import Message

_FUNCTIONS = {"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}
_ROW_BY_ROW = {"C", "Q", "I", "Treatment", "log", "exp", "sqrt", "abs"}
# patsy would mistake a variable called Intercept for its own.
_QUOTED_INTERCEPT = "Q('Intercept')"
_HIGHEST_DEGREE = 19  # beyond it SciPy's splines crash Python


@dataclass(frozen=True)
class Formula:
    """`columns` maps each variable to its column; `categorical` are those wrapped in C().

    `plain` has the terms made only of columns, with each column and whether it is wrapped.
    """

    text: str
    columns: dict[str, Any]
    categorical: frozenset[str]
    plain: dict[str, list[tuple[Any, bool]]]

    @classmethod
    def parse(cls, text: str, frame: pd.DataFrame) -> "Formula":
        import patsy

        columns = {}
        categorical: set[str] = set()
        known = {*_FUNCTIONS, *patsy.builtins.__all__}
        terms = _terms(text)
        for term in terms:
            for factor in term.factors:
                for node in ast.walk(_syntax(factor.code)):
                    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                        raise RatingsError(
                            Message(
                                "{formula=text} has a random effect, ({code}), but a formula holds "
                                "fixed effects only.\n"
                                "Name that column with {subject=}, {rater=}, {occasion=}, "
                                "{centre=} or {cluster=}; or use {variance_components()}.",
                                text=text,
                                code=factor.code,
                            )
                        )
                    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
                        raise _power_error(text)
                    if isinstance(node, ast.Call) and _is_wrapped(node):
                        categorical.update(map(_variable, node.args[:1]))
                    name = _variable(node)
                    if name and (name not in known or name in frame.columns):
                        columns[name] = find_column(frame, name, "formula")
        plain = {}
        for term in terms:
            parts = [_unwrapped(factor.code) for factor in term.factors]
            if parts and all(name in columns for name, _ in parts):
                plain[term.name()] = [(columns[name], wrapped) for name, wrapped in parts]
        return cls(text, columns, frozenset(categorical), plain)

    @cached_property
    def row_by_row(self) -> bool:
        """Whether a row's values surely depend on no other row, as a spline's do."""
        codes = (factor.code for term in _terms(self.text) for factor in term.factors)
        nodes = [node for code in codes for node in ast.walk(_syntax(code))]
        calls = {ast.unparse(n.func).removeprefix("np.") for n in nodes if isinstance(n, ast.Call)}
        indexed = any(isinstance(node, ast.Subscript | ast.MatMult) for node in nodes)
        return calls <= _ROW_BY_ROW and not indexed

    def size(
        self, data: pd.DataFrame, require_columns: Callable[[int], None]
    ) -> tuple[dict[str, int], int]:
        """Each factor's levels, and a lower bound on the columns, with no matrix built.

        For a factor, patsy starts with a matrix of levels by levels. A spline does get built, so
        `require_columns` is first asked about its width.
        """
        with self._evaluating(_checked_splines(require_columns)) as (terms, environment):
            factors = dict.fromkeys(factor for term in terms for factor in term.factors)
            sizes = {factor: _size(factor, data, environment) for factor in factors}
        spanned = fewest = 0
        for term in terms:
            levels, widths = zip(*(sizes[factor] for factor in term.factors), strict=True)
            # With the intercept, each combination of a term's levels gets a column somewhere.
            spanned = max(spanned, math.prod(levels) * math.prod(widths) - 1)
            fewest += math.prod(max(count - 1, 1) for count in levels) * math.prod(widths)
        return {factor.code: size[0] for factor, size in sizes.items()}, max(spanned, fewest)

    def evaluate(self, data: pd.DataFrame) -> tuple[dict[str, dict[str, Floats]], dict[str, str]]:
        """Each term's columns by name, without the intercept; and those names in plain words."""
        import patsy

        with self._evaluating({}) as (terms, environment):
            matrix = patsy.dmatrix(
                patsy.ModelDesc([], [patsy.INTERCEPT, *terms]),
                data,
                eval_env=environment,
                NA_action=patsy.NAAction(NA_types=[]),
            )
        info, values = matrix.design_info, np.asarray(matrix)
        for name, n_bad in zip(info.column_names, (~np.isfinite(values)).sum(axis=0), strict=True):
            if n_bad:
                raise RatingsError(
                    f"{name} in the formula is undefined or infinite in {n_bad:,} of the rows. "
                    "Change the formula, or leave those rows out."
                )
        names = [name.replace(_QUOTED_INTERCEPT, "Intercept") for name in info.column_names]
        columns = {
            term.name().replace(_QUOTED_INTERCEPT, "Intercept"): dict(
                zip(names[span], values[:, span].T, strict=True)
            )
            for term, span in info.term_slices.items()
            if term.factors
        }
        return columns, formula_labels(info)

    @contextmanager
    def _evaluating(self, functions: dict[str, Any]) -> Iterator[tuple[list[Any], Any]]:
        """The terms and their environment, with patsy's errors made ours."""
        import patsy

        terms = [
            patsy.Term(
                patsy.EvalFactor(_QUOTED_INTERCEPT) if factor.code == "Intercept" else factor
                for factor in term.factors
            )
            for term in _terms(self.text)
            if term.factors
        ]
        try:
            with np.errstate(all="ignore"):
                yield terms, patsy.EvalEnvironment([_FUNCTIONS | functions])
        except patsy.PatsyError as error:
            if isinstance(error.__cause__, RatingsError):
                raise error.__cause__ from None
            raise RatingsError(
                Message("{formula=text} cannot be evaluated: {error}", text=self.text, error=error)
            ) from error


def _checked_splines(require_columns: Callable[[int], None]) -> dict[str, Any]:
    """patsy's splines, which here check their width before they do any work."""
    import patsy

    def checked(name: str) -> Callable[..., Any]:
        spline = getattr(patsy, name)
        signature = inspect.signature(spline.__patsy_stateful_transform__().transform)

        def build(*arguments: Any, **keywords: Any) -> Any:
            given = signature.bind(*arguments, **keywords).arguments
            if name == "te":
                require_columns(math.prod(math.prod(np.shape(part)[1:]) for part in arguments))
            else:
                require_columns(max(given.get("df") or 0, np.size(given.get("knots", ()))))
            if given.get("degree", 0) > _HIGHEST_DEGREE:
                raise RatingsError(
                    f"A spline's degree can be {_HIGHEST_DEGREE} at most; 3 is usual. For a more "
                    "flexible curve, raise its df."
                )
            return spline(*arguments, **keywords)

        return build

    return {name: checked(name) for name in ("bs", "cr", "cc", "te")}


def _size(factor: Any, data: pd.DataFrame, environment: Any) -> tuple[int, int]:
    """The levels of a categorical factor and the columns of a numeric one; the other is 1."""
    from patsy.categorical import guess_categorical

    state: dict[str, Any] = {}
    for step in range(factor.memorize_passes_needed(state, environment)):
        factor.memorize_chunk(state, step, data)
        factor.memorize_finish(state, step)
    value = factor.eval(state, data)
    if not guess_categorical(value):
        return 1, math.prod(np.shape(value)[1:])
    levels = getattr(value, "levels", None)
    if levels is None:  # C() holds its values in `data`
        cells = value if isinstance(value, np.ndarray) else getattr(value, "data", value)
        levels = pd.unique(np.ravel(cells))
    return len(levels), 1


def _terms(text: str) -> list[Any]:
    import patsy
    import patsy.parse_formula

    if not isinstance(text, str):
        raise RatingsError(Message("{formula=} takes text, such as 'age + sex'."))
    try:
        description = patsy.ModelDesc.from_formula(text)
    except (patsy.PatsyError, SyntaxError) as error:
        raise RatingsError(
            Message("{formula=text} cannot be read: {error}", text=text, error=error)
        ) from error
    if description.lhs_termlist:
        raise RatingsError(
            Message(
                "{formula=text} has a left-hand side. Name the outcome with {score=}, and give "
                "only what follows the ~: {formula=right_side}.",
                text=text,
                right_side=text.partition("~")[2].strip(),
            )
        )
    if _raises_one_term(patsy.parse_formula.parse_formula(text)):
        raise _power_error(text)
    return list(description.rhs_termlist)


def _raises_one_term(node: Any) -> bool:
    """In patsy, (a + b)**2 means interactions, so age**2 is silently just age."""
    if node.type == "**" and node.args[0].type == "PYTHON_EXPR":
        return True
    return any(map(_raises_one_term, node.args))


def _power_error(text: str) -> RatingsError:
    return RatingsError(
        Message(
            "In {formula=text}, a power must be wrapped and use **, as in I(age**2). Written "
            "otherwise it does not square the values.",
            text=text,
        )
    )


def _syntax(code: str) -> ast.Expression:
    try:
        return ast.parse(code, mode="eval")
    except SyntaxError as error:
        raise RatingsError(
            Message(
                "{code!r} in the formula cannot be read. Write a column whose name has spaces or "
                "symbols as Q({code!r}), or name it with {covariates=} or {factors=}.",
                code=code,
            )
        ) from error


def _unwrapped(code: str) -> tuple[str, bool]:
    """The variable, if `code` is one or C() of one, and whether it has the C()."""
    node = _syntax(code).body
    if isinstance(node, ast.Call) and _is_wrapped(node):
        return _variable(node.args[0]), True
    return _variable(node), False


def _is_wrapped(call: ast.Call) -> bool:
    return getattr(call.func, "id", "") == "C" and bool(call.args)


def _variable(node: ast.AST) -> str:
    """The variable that a node names, as `age` or as `Q("age at entry")`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(name))]):
            return name
    return ""
