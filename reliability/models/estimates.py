"""A form and its components to one `Estimate`."""

import math
from dataclasses import replace
from typing import Literal

from reliability.intervals.components import method_name
from reliability.intervals.estimate import Estimate, Test
from reliability.models.forms import Form
from reliability.models.protocol import Variances
from reliability.models.settings import Settings


def estimate(components: Variances, form: Form, settings: Settings, method: str) -> Estimate:
    figures = untested(components, form, settings, method)
    return replace(figures, test=tested(components, form, settings, method))


def tested(components: Variances, form: Form, settings: Settings, method: str) -> Test:
    f, df1, df2, p = (float(x[0]) for x in components.test(form.ratio, settings.test_value, method))
    return Test(f, p, df1, df2, settings.test_value)


def untested(components: Variances, form: Form, settings: Settings, method: str) -> Estimate:
    interval = components.coefficient(form.ratio, method, settings.tail)
    (value, low, high), steps = interval.first(), interval.steps_of()
    note = ""
    if math.isnan(value):
        signal = float(components.total(form.ratio.signal)[0])
        total = signal + float(components.total(form.ratio.error)[0])
        note = f"{form.name} is undefined: the variance that it divides by is zero."
        if total < -1e-9 * abs(signal):
            note = (
                f"{form.name} is undefined: the variance that it divides by is negative, and the "
                f"formula would give {signal / total:.3f}."
            )
        low = high = math.nan
    figures = value, low, high, settings.confidence_level, method_name(steps), None
    return Estimate(form.name, *figures, form.description, note, steps, _reliability_of(form))


def _reliability_of(form: Form) -> Literal["one", "mean", ""]:
    return "" if form.definition == "share" or form.latent else "mean" if form.average else "one"


def not_estimable(form: Form, settings: Settings, reason: str) -> Estimate:
    figures = math.nan, math.nan, math.nan, settings.confidence_level, "", None
    return Estimate(form.name, *figures, form.description, reason, (), _reliability_of(form))
