"""How kernels are compiled.

numba caches beside the source or, where that folder is read-only, in the user's cache folder. It
notices edits only in a kernel's own file: after editing `rules.settle_clashes`, touch its callers.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

from .jit_cache import SharedCache

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, so that loops vectorise, but infinities and NaN keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}


def kernel(function: Function) -> Function:
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = SharedCache(function)  # where `cache=True` would put numba's own
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """For a helper whose loops unroll when its caller passes constants."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
