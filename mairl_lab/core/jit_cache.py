"""A cache of compiled code that also serves those who may only read the installed package.

numba uses the first cache folder that it can write to. So on a shared installation it would ignore what
`python -m mairl_lab.warm` left beside the source, and every user would compile everything again.
"""

import contextlib
from collections.abc import Callable
from typing import Any

from numba.core import caching


class SharedCache(caching.NullCache):
    """Reads numba's usual cache, and then the one beside the source. Writes only to the usual one."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._installed = _InstalledCache(function)
        try:
            self._usual = caching.FunctionCache(function)
        except RuntimeError:  # this user can write to no cache folder at all
            self._usual = caching.NullCache()

    @property
    def cache_path(self) -> str | None:
        return self._usual.cache_path

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = self._usual.load_overload(signature, context)
        if compiled is None:
            with contextlib.suppress(OSError):  # its owner may have kept it private
                compiled = self._installed.load_overload(signature, context)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._usual.save_overload(signature, compiled)

    def flush(self) -> None:
        self._usual.flush()


class _BesideTheSource(caching.InTreeCacheLocator):
    @classmethod
    def from_function(cls, function: Callable[..., object], file: str) -> "_BesideTheSource":
        """numba's own first checks that the folder can be written to."""
        return cls(function, file)


class _InstalledFiles(caching.CompileResultCacheImpl):
    _locator_classes = (_BesideTheSource,)


class _InstalledCache(caching.FunctionCache):
    _impl_class = _InstalledFiles
