"""A patsy right-hand side to columns of fixed effects."""

import ast
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.errors import RatingsError
from reliability.ratings.arguments import find_column

_FUNCTIONS = {"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}


@dataclass(frozen=True)
class Formula:
    """`columns` maps each variable to its column; `categorical` are those wrapped in C()."""

    text: str
    columns: dict[str, Any]
    categorical: frozenset[str]

    @classmethod
    def parse(cls, text: str, frame: pd.DataFrame) -> "Formula":
        import patsy

        columns = {}
        categorical: set[str] = set()
        known = {*_FUNCTIONS, *patsy.builtins.__all__}
        for term in _terms(text):
            for factor in term.factors:
                for node in ast.walk(_syntax(factor.code)):
                    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                        raise RatingsError(
                            f"formula={text!r} has a random effect, ({factor.code}), but a formula "
                            "holds fixed effects only.\nName that column with subject=, rater=, "
                            "occasion=, centre= or cluster=; or use variance_components."
                        )
                    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
                        raise _power_error(text)
                    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "C":
                        categorical.update(map(_variable, node.args[:1]))
                    name = _variable(node)
                    if name and (name not in known or name in frame.columns):
                        columns[name] = find_column(frame, name, "formula")
        return cls(text, columns, frozenset(categorical))

    def evaluate(self, variables: dict[str, Any], n_rows: int) -> dict[str, dict[str, Floats]]:
        """Each term's columns by name, without the intercept."""
        import patsy

        terms = [patsy.INTERCEPT, *(term for term in _terms(self.text) if term.factors)]
        try:
            with np.errstate(all="ignore"):
                matrix = patsy.dmatrix(
                    patsy.ModelDesc([], terms),
                    pd.DataFrame(variables, index=range(n_rows)),
                    eval_env=patsy.EvalEnvironment([_FUNCTIONS]),
                    NA_action=patsy.NAAction(NA_types=[]),
                )
        except patsy.PatsyError as error:
            raise RatingsError(f"formula={self.text!r} cannot be evaluated: {error}") from error
        info, values = matrix.design_info, np.asarray(matrix)
        for name, n_bad in zip(info.column_names, (~np.isfinite(values)).sum(axis=0), strict=True):
            if n_bad:
                raise RatingsError(
                    f"{name} in the formula is undefined or infinite in {n_bad:,} of the rows. "
                    "Change the formula, or leave those rows out."
                )
        return {
            term: dict(zip(info.column_names[span], values[:, span].T, strict=True))
            for term, span in info.term_name_slices.items()
            if term != "Intercept"
        }


def _terms(text: str) -> list[Any]:
    import patsy
    import patsy.parse_formula

    if not isinstance(text, str):
        raise RatingsError("formula= takes text, such as 'age + sex'.")
    try:
        description = patsy.ModelDesc.from_formula(text)
    except (patsy.PatsyError, SyntaxError) as error:
        raise RatingsError(f"formula={text!r} cannot be read: {error}") from error
    if description.lhs_termlist:
        raise RatingsError(
            f"formula={text!r} has a left-hand side. Name the outcome with score=, and give only "
            f"what follows the ~: formula={text.partition('~')[2].strip()!r}."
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
        f"In formula={text!r}, a power must be wrapped and use **, as in I(age**2). Written "
        "otherwise it does not square the values."
    )


def _syntax(code: str) -> ast.AST:
    try:
        return ast.parse(code, mode="eval")
    except SyntaxError as error:
        raise RatingsError(
            f"{code!r} in the formula cannot be read. Write a column whose name has spaces or "
            f"symbols as Q({code!r}), or name it with covariates= or factors=."
        ) from error


def _variable(node: ast.AST) -> str:
    """The variable that a node names, as `age` or as `Q("age at entry")`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(name))]):
            return name
    return ""
