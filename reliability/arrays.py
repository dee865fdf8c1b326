"""Names for array types. They document; NumPy's stubs lose the element type too often to check."""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
Integers = NDArray[Any]
Booleans = NDArray[Any]
