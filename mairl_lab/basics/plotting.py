"""`plot`, for things that lie below the code that draws them. `views/` and `study/` register how each type is drawn."""

import io
from functools import singledispatch
from typing import ClassVar

from .lazy import Figure
from .messages import LabError


@singledispatch
def figure_of(subject: object, view: str | None) -> Figure:
    raise NotImplementedError


class Plottable:
    __slots__ = ()
    has_views: ClassVar[bool] = False

    def plot(self, view: str | None = None) -> Figure:
        """A matplotlib figure. A notebook shows it, and its `savefig` writes PNG, SVG or PDF.

        `view` is one of a result's views in the app, such as "Policy", or a column of a sweep's table.
        """
        if view and not self.has_views:
            raise LabError(f"a {type(self).__name__} is plotted in only one way, so its plot takes no {view!r:.40}")
        return figure_of(self, view)


class Pictured(Plottable):
    """A notebook shows it as its plot."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return as_svg(self.plot())


def as_svg(figure: Figure) -> str:
    figure.savefig(text := io.StringIO(), format="svg")
    return "<svg" + text.getvalue().partition("<svg")[2]
