"""Arguments that users try on calls for ICCs that lack them, and the calls that take them."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from reliability.errors import RatingsError
from reliability.messages import Argument, Call, Message
from reliability.options import RESPONSE
from reliability.options.calls import CALLS

P = ParamSpec("P")
R = TypeVar("R")
_ADVICE = {
    "by": "{call} analyses one group, so it has no {argument}.\nFor each group's ICC, SEM and MDC, "
    "use {reliability_table()} with {given}. To test whether the groups differ, use {compare()}.",
    "scores": "{call} analyses one measure, which is named with {score=}.\nFor several, use "
    "{reliability_table()} with {given}, or {icc_many()} for hundreds.",
} | dict.fromkeys(
    (option.name for option in RESPONSE),
    "{call} has no {argument}.\nFor categories and censored scores use {icc()}, or "
    "{reliability_table()} for several measures or groups.",
)


def pointing_elsewhere(call: Callable[P, R]) -> Callable[P, R]:
    declared = {option.name for option in CALLS[call.__name__]}
    misplaced = [name for name in _ADVICE if name not in declared]

    @wraps(call)
    def checked(*positional: P.args, **named: P.kwargs) -> R:
        for name in filter(named.__contains__, misplaced):
            given, refusing = Argument(name, named[name]), Call(call.__name__)
            raise RatingsError(
                Message(_ADVICE[name], call=refusing, argument=Argument(name), given=given)
            )
        return call(*positional, **named)

    return checked
