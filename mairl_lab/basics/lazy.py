"""What is put off until it is needed: heavy libraries, since each student has a kernel of their own, and properties."""

import functools
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # editors see the real things
    import pandas as pandas
    import scipy as scipy
    from matplotlib.figure import Figure as Figure

    cached_property = functools.cached_property
else:

    class _LateModule:
        def __init__(self, name: str) -> None:
            self._name = name

        def __getattr__(self, attribute: str) -> object:
            return getattr(import_module(self._name), attribute)

    pandas, scipy, Figure = _LateModule("pandas"), _LateModule("scipy"), "matplotlib.figure.Figure"

    class cached_property(functools.cached_property):
        """Without Python 3.11's one lock for all instances, by which a paused job would hold up every other."""

        def __get__(self, owner: object, _: type | None = None) -> object:
            return self if owner is None else vars(owner).setdefault(self.attrname, self.func(owner))
