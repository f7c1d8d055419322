"""Bars and lines."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

from finance.money import format_money
from planning.charts.axes import Label, levels_for, round_amount, shortened
from planning.charts.figure import HEIGHT, WIDTH, Chart, Key, escaped, linked
from planning.charts.geometry import coarse, plotted, shapes_of

_MOST_TICKS, _LETTERS_ON_A_PHONE = 13, 38


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[int | None]  # one for each label; None leaves a gap
    tone: str = "blue"  # a colour of the palette
    links: Sequence[str | None] = ()  # of bars: the address that each one opens
    dashed: bool = False
    area: bool = False


class Mark(NamedTuple):
    """A point of a line, with a few words beside it."""

    at: int  # which label
    text: str
    series: int = 0
    tone: str | None = None
    below: bool = False  # for a lowest point, which has the line above it


@dataclass(frozen=True)
class _Plot(Chart):
    labels: Sequence[Label | str]
    series: Sequence[Series]

    @abstractmethod
    def _marks(self, options: dict[str, Any]) -> tuple[Any, str]:
        """The drawn pygal graph, and what stretches of it."""

    @abstractmethod
    def _overlay(self, view: Any, labels: list[Label]) -> Iterator[str]: ...

    @abstractmethod
    def _x(self, view: Any, index: int) -> float: ...

    def _legend(self) -> list[Key]:
        keys = [Key(each.name, f"tone-{each.tone}" + " dashed" * each.dashed) for each in self.series]
        return keys if len(keys) > 1 else []

    def _drawing(self) -> str:
        values = [value for each in self.series for value in each.values if value is not None]
        if not values:
            return '<text x="50%" y="50%" text-anchor="middle">Nada neste período</text>'
        levels = levels_for(min(0, *values), max(0, *values))
        graph, marks = self._marks({"range": (levels[0], levels[-1]), "width": WIDTH, "height": HEIGHT})
        labels = [Label(shortened(label), label) if isinstance(label, str) else label for label in self.labels]
        return (
            f'<g aria-hidden="true">{"".join(self._axes(graph.view, levels, labels))}'
            f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" preserveAspectRatio="none" overflow="visible">{marks}</svg></g>'
            + "".join(self._overlay(graph.view, labels))
        )

    def _axes(self, view: Any, levels: range, labels: list[Label]) -> Iterator[str]:
        for level in levels:
            y = _down(view.y(level))
            yield f'<line class="chart-rule{" zero" * (not level)}" x2="100%" y1="{y}" y2="{y}"/>'
            yield f'<text x="-8" y="{y}" dy="4" text-anchor="end">{round_amount(level, self.currency)}</text>'
        letters = max(len(label.short) for label in labels)
        step = ceil(len(labels) / (_MOST_TICKS if letters <= 3 else _MOST_TICKS * 2 // 3))
        shown = range(0, len(labels), step)
        thinned = ceil(len(shown) * (letters + 1) / _LETTERS_ON_A_PHONE)
        # A missing date can be inferred from its neighbours and a name cannot, so names take two lines instead.
        staggered = isinstance(self.labels[0], str) and letters > 3 and step == 1
        for place, index in enumerate(shown):
            lower = staggered and thinned > 1 and place % 2
            look = ' class="chart-lower"' if lower else ' class="chart-roomy"' * bool(place % thinned and not staggered)
            where = f'x="{_across(self._x(view, index))}" y="100%" dy="{30 if lower else 16}"'
            yield f'<text{look} {where} text-anchor="middle">{escaped(labels[index].short)}</text>'

    def _said(self, each: Series, index: int) -> str:
        value = each.values[index]
        return "" if value is None else f"{each.name}: {format_money(value, self.currency)}"


@dataclass(frozen=True)
class Bars(_Plot):
    """Several series stand side by side."""

    highlight: int | None = None  # which label

    def _x(self, view: Any, index: int) -> float:
        return float(view.x((index + 0.5) / len(self.labels)))

    def _marks(self, options: dict[str, Any]) -> tuple[Any, str]:
        air = 0.18 if len(self.labels) > 4 else 0.32
        graph = plotted("Bar", [each.values for each in self.series], options, _series_margin=air)
        places = [(each, i) for each in self.series for i, value in enumerate(each.values) if value is not None]
        bars = (
            f'<rect class="chart-bar tone-{escaped(each.tone)}{" faded" * (self.highlight not in (None, index))}'
            f'{" dashed" * each.dashed}" rx="3" '
            + " ".join(f'{name}="{float(bar.get(name)):.1f}"' for name in ("x", "y", "width", "height"))
            + "/>"
            for (each, index), bar in zip(places, shapes_of(graph, "rect"), strict=True)
        )
        return graph, "".join(bars)

    def _overlay(self, view: Any, labels: list[Label]) -> Iterator[str]:
        slot = (view.x(1) - view.x(0)) / len(labels) / len(self.series)
        for index, label in enumerate(labels):
            for place, each in enumerate(self.series):
                if said := self._said(each, index):
                    left = view.x(0) + slot * (index * len(self.series) + place)
                    link = each.links[index] if each.links else None
                    yield linked(_column(left, slot, f"{label.long}\n{said}"), link)


@dataclass(frozen=True)
class Lines(_Plot):
    mark: Mark | None = None

    def _x(self, view: Any, index: int) -> float:
        return float(view.x(index / (len(self.labels) - 1) if len(self.labels) > 1 else 0.5))

    def _marks(self, options: dict[str, Any]) -> tuple[Any, str]:
        options = {**options, "show_dots": False, "allow_interruptions": True}
        graph = plotted("Line", [each.values for each in self.series], options)
        areas, lines = [], []
        for number, each in enumerate(self.series):
            for path in shapes_of(graph, "path", number):
                tone, course = f"tone-{escaped(each.tone)}", coarse(path.get("d"))
                lines.append(f'<path class="chart-line {tone}{" dashed" * each.dashed}" d="{course}"/>')
                if each.area:  # pygal's own fill goes astray beside a gap
                    back = f"V{graph.view.y(0):.2f}H{course[1:].split()[0]}Z"
                    areas.append(f'<path class="chart-area {tone}" d="{course}{back}"/>')
        return graph, "".join(areas + lines)

    def _overlay(self, view: Any, labels: list[Label]) -> Iterator[str]:
        for each in self.series:  # a point with no neighbour makes no line
            padded = [None, *each.values, None]
            for index, value in enumerate(each.values):
                if value is not None and padded[index] is None and padded[index + 2] is None:
                    yield self._point(view, Mark(index, "", tone=each.tone), value)
        if (mark := self.mark) and (value := self.series[mark.series].values[mark.at]) is not None:
            yield self._point(view, mark._replace(tone=mark.tone or self.series[mark.series].tone), value)
        slot = (view.x(1) - view.x(0)) / max(len(labels) - 1, 1)
        for index, label in enumerate(labels):
            said = "\n".join(filter(None, (label.long, *(self._said(each, index) for each in self.series))))
            left = max(self._x(view, index) - slot / 2, 0)
            yield _column(left, min(self._x(view, index) + slot / 2, WIDTH) - left, said)

    def _point(self, view: Any, mark: Mark, value: int) -> str:
        left, top = self._x(view, mark.at), view.y(value)
        x, y = _across(left), _down(top)
        anchor = "start" if left < WIDTH / 3 else "end" if left > WIDTH * 2 / 3 else "middle"
        lift = 20 if (mark.below or value < 0) and top < HEIGHT - 20 else -11  # never on the axis' labels
        words = f'<text x="{x}" y="{y}" dy="{lift}" text-anchor="{anchor}">{escaped(mark.text)}</text>'
        return f'<g class="chart-point tone-{escaped(mark.tone or "")}"><circle cx="{x}" cy="{y}" r="4.5"/>{words}</g>'


def _column(left: float, width: float, said: str) -> str:
    place = f'x="{_across(left)}" width="{_across(width)}" height="100%"'
    return f'<rect class="chart-column" role="img" {place}><title>{escaped(said)}</title></rect>'


def _across(x: float) -> str:
    return f"{x / WIDTH:.2%}"


def _down(y: float) -> str:
    return f"{y / HEIGHT:.2%}"
