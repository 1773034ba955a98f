"""`plot`, for things that lie below the code that draws them. `views/` and `study/` register how each type is drawn."""

import io
from functools import singledispatch

from .lazy import Figure


@singledispatch
def figure_of(subject: object, view: str | None) -> Figure:
    raise NotImplementedError


class Plottable:
    __slots__ = ()

    def plot(self, view: str | None = None) -> Figure:
        """A matplotlib figure. A notebook shows it, and its `savefig` writes PNG, SVG or PDF.

        `view` is one of a result's views in the app, such as "Policy", or a column of a sweep's table.
        """
        return figure_of(self, view)


class Pictured(Plottable):
    """A notebook shows it as its plot."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return as_svg(self.plot())


def as_svg(figure: Figure) -> str:
    figure.savefig(text := io.StringIO(), format="svg")
    return "<svg" + text.getvalue().partition("<svg")[2]
