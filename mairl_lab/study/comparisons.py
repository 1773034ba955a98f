"""Two results beside each other."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..basics import Figure, LabError, Pictured, counted, figure_of, listed
from ..methods import Result
from ..views import Picture, TextTable, as_figure, overlaid, reward_scale, view_of
from ..worlds import ABOUT, written


@dataclass(frozen=True, repr=False)
class Comparison(Pictured):
    """Two results of `ml.fit`, called by `names`. A notebook shows it as its `plot`."""

    first: Result
    second: Result
    names: tuple[str, str] = ("first", "second")

    def __post_init__(self) -> None:
        if not isinstance(self.first, Result) or not isinstance(self.second, Result) or len(set(self.names)) != 2:
            raise LabError("a comparison takes two results of ml.fit, and two different names")

    @property
    def picture(self) -> Picture:
        fits = dict(zip(self.names, (self.first, self.second), strict=True))
        before, after = self.first.maps, self.second.maps
        arrays = [*before.values(), *after.values()]
        view, same_sort = view_of(self.second), self.first.learns == self.second.learns
        if same_sort:
            scale = view.scale_for(arrays)
            old, new = (view_of(fit).own_maps(name, scale) for name, fit in fits.items())
        else:
            scale = reward_scale(arrays)
            old, new = (view_of(fit).beside_rewards(name, scale) for name, fit in fits.items())
        if same_sort and list(before) == list(after) and len({array.shape for array in arrays}) == 1:
            maps, terms, remark = [], ["difference"], ""
            for i, name in enumerate(after):
                maps += [old[i], new[i], view.map_like(i, "difference", after[name] - before[name], scale)]
        else:
            maps, terms, remark = old + new, [], "The maps differ in size or kind, so there is no difference map."
        charts = []
        for measure in self.second.curves:
            curves = {name: (fit.curves[measure], ()) for name, fit in fits.items() if fit.curves.get(measure)}
            charts.append(overlaid(measure, curves, self.second.unit))
            terms.append(measure)
        return Picture(maps, scale, charts, terms=terms, tables=[self._changes()], remark=remark)

    def _changes(self) -> TextTable:
        one, other = self.first.scenario, self.second.scenario
        pairs = ((name, getattr(one.settings, name), getattr(other.settings, name)) for name in ABOUT)
        rows: list[Sequence[object]] = [(name, _setting(a), _setting(b)) for name, a, b in pairs if a != b]
        if one.used_demos != other.used_demos:
            rows.append(("demos", len(one.used_demos), len(other.used_demos)))
        if one.world != other.world:
            rows.append(("world", "as it was", "changed"))
        rows.append(("ran for", *(counted(fit.iteration, fit.unit) for fit in (self.first, self.second))))
        return TextTable(["", *self.names], rows)


def _setting(value: object) -> str:
    """Lists of links are counted, since settings number the learners from 0 and the screen from 1."""
    return f"{len(value)} listed" if isinstance(value, tuple) else written(value)


@figure_of.register(Comparison)
def _comparison_figure(comparison: Comparison, _: str | None) -> Figure:
    return as_figure(comparison.picture, f"{comparison.second.scenario.name}: {listed(comparison.names)}")
