"""How kernels are compiled: at import, for one stated signature, and cached on disk.

A stated signature means that no input can set off a compilation under a slider.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba import types

# Everything in fastmath but the assumption that no value is NaN or infinite.
VECTOR_MATHS = {"reassoc", "contract", "nsz", "arcp"}


def read(dtype: Any, dimensions: int) -> Any:
    """The type of a C-ordered array that a kernel only reads. Writable arrays fit it too."""
    return types.Array(dtype, dimensions, "C", readonly=True)


def kernel(*arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    return numba.njit([arguments], cache=True, nogil=True, fastmath=VECTOR_MATHS, error_model="numpy")
