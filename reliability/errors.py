"""The package's errors."""


class RatingsError(ValueError):
    """The data or the arguments cannot give an answer. The message says what to change."""


class ConvergenceError(RatingsError):
    """The REML fit did not reach an optimum."""
