"""Numbers as they are shown. Results stay unrounded."""

import math
from collections.abc import Callable

from reliability.intervals.estimate import Estimate, Test

_HUGE = 1e7  # an F or a df of a fit that is nearly exact, whose digits mean nothing


def coefficient(value: float, fewest: int = 2) -> str:
    """The `fewest` decimals, and more where rounding would make an imperfect value look perfect."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "-infinity" if value < 0 else "infinity"
    for decimals in range(fewest, 5):
        text = f"{value:z.{decimals}f}"
        if value >= 1 - 1e-12 or float(text) < 1:
            return text
    return ">0.9999"


def measure(value: float) -> str:
    """A quantity in the score's units, to three significant digits."""
    if not math.isfinite(value):
        return coefficient(value)
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.2e}"
    decimals = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:,.{max(decimals, 0)}f}"


def percent(fraction: float) -> str:
    if 0 < fraction < 0.0005:
        return "<0.1%"
    if fraction > 100:
        return ">10,000%"
    return ">99.9%" if 0.9995 <= fraction < 1 else f"{fraction:z.1%}"


def level_text(level: float) -> str:
    return f"{100 * level:g}%"


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _huge(value: float) -> str:
    return f"{value:.2e}" if math.isfinite(value) else coefficient(value)


def df_text(df: float) -> str:
    return _huge(df) if df >= _HUGE else f"{df:.1f}".removesuffix(".0")


def f_test(test: Test) -> str:
    f = test.statistic
    size = f"{f:.{2 if f < 100 else 1}f}" if abs(f) < _HUGE else _huge(f)
    return f"F({df_text(test.df1)}, {df_text(test.df2)}) = {size}, {p_text(test.p)}"


def test_text(estimate: Estimate) -> str:
    """Only McGraw and Wong's p-value comes from F; the others come from the interval."""
    assert estimate.test is not None
    return f_test(estimate.test) if estimate.method == "f" else p_text(estimate.test.p)


def limits(low: float, high: float, shown: Callable[[float], str]) -> tuple[str, str]:
    """A narrow interval of a coefficient gets the decimals it needs not to look like a point."""
    texts = shown(low), shown(high)
    for decimals in (3, 4):
        if shown is coefficient and texts[0] == texts[1] and high - low > 10**-decimals / 2:
            texts = f"{low:z.{decimals}f}", f"{high:z.{decimals}f}"
    return texts
