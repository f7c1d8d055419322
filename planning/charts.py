"""SVG charts, for pages (`{{ chart }}`, with static/charts.css) and standalone (`chart.standalone()`).

pygal draws the bars, lines and slices, which stretch to any width. Words and links are laid over them in per cent,
so that text keeps its size on a phone. Amounts are minor units, and become floats only as positions.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from html import escape
from itertools import count
from math import ceil
from typing import Any, NamedTuple

from django.conf import settings
from django.utils.safestring import SafeString

from finance.days import MONTH_NAMES, parse_month
from finance.money import format_money, major

_UNITS = ((10**12, " tri"), (10**9, " bi"), (10**6, " mi"), (10**3, " mil"), (1, ""))
_WIDTH, _HEIGHT = 640, 200
_MOST_TICKS, _LETTERS_ON_A_PHONE = 13, 38
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Label(NamedTuple):
    short: str  # on the axis
    long: str  # on hover, and for a screen reader


def month_labels(months: Iterable[int | str]) -> list[Label]:
    """From `month_number`s or YYYY-MM. More than a year of them also shows the year."""
    numbers = [parse_month(month) if isinstance(month, str) else month for month in months]
    return [
        Label(name[:3] + (f"/{year % 100:02d}" if len(numbers) > 12 else ""), f"{name} de {year}")
        for year, name in ((number // 12, MONTH_NAMES[number % 12]) for number in numbers)
    ]


def day_labels(days: Iterable[date]) -> list[Label]:
    return [Label(f"{day.day} {MONTH_NAMES[day.month - 1][:3]}", f"{day:%d/%m/%Y}") for day in days]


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


class Slice(NamedTuple):
    name: str
    value: int
    tone: str
    link: str | None = None


class Key(NamedTuple):
    """A line of the legend."""

    name: str
    look: str  # classes
    value: str = ""
    link: str | None = None


@dataclass(frozen=True)
class Chart(ABC):
    title: str  # the text alternative; only a standalone chart shows it
    _: KW_ONLY
    currency: str = "BRL"

    @abstractmethod
    def _drawing(self) -> str: ...

    @abstractmethod
    def _legend(self) -> list[Key]: ...

    def __str__(self) -> SafeString:
        keys = "".join(
            f'<li class="{_text(key.look)}">{_linked(f"<span>{_text(key.name)}</span>", key.link)}'
            + (f'<span class="amount">{key.value}</span></li>' if key.value else "</li>")
            for key in self._legend()
        )
        return SafeString(
            f'<figure class="chart chart-{type(self).__name__.lower()}">'
            f'<svg role="group" aria-label="{_text(self.title)}">{self._drawing()}</svg>'
            + (f'<ul class="chart-legend">{keys}</ul></figure>' if keys else "</figure>")
        )

    def standalone(self) -> str:
        """A whole SVG document, with its title, legend and styles."""
        legend, top = self._legend(), _HEIGHT + 110
        keys = "".join(
            f'<g class="chart-key {_text(key.look)}" transform="translate(76 {top + 20 * line})">'
            f'<circle r="5" cy="-4"/><text x="12">{_text(key.name)}</text>'
            f'<text x="{_WIDTH - 8}" text-anchor="end">{key.value}</text></g>'
            for line, key in enumerate(legend)
        )
        size = _WIDTH + 96, top + 20 * len(legend)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="chart-sheet" viewBox="0 0 {size[0]} {size[1]}" role="img">'
            f"<title>{_text(self.title)}</title><style>{_own_styles()}</style>"
            f'<rect class="chart-paper" width="100%" height="100%"/>'
            f'<text class="chart-title" x="20" y="32">{_text(self.title)}</text>'
            f'<svg x="72" y="60" width="{_WIDTH}" height="{_HEIGHT}" overflow="visible">{self._drawing()}</svg>'
            f"{keys}</svg>"
        )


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
        levels = _levels(min(0, *values), max(0, *values))
        graph, marks = self._marks({"range": (levels[0], levels[-1]), "width": _WIDTH, "height": _HEIGHT})
        labels = [Label(_cut(label), label) if isinstance(label, str) else label for label in self.labels]
        return (
            f'<g aria-hidden="true">{"".join(self._axes(graph.view, levels, labels))}'
            f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" preserveAspectRatio="none" overflow="visible">{marks}</svg></g>'
            + "".join(self._overlay(graph.view, labels))
        )

    def _axes(self, view: Any, levels: range, labels: list[Label]) -> Iterator[str]:
        for level in levels:
            y = _down(view.y(level))
            yield f'<line class="chart-rule{" zero" * (not level)}" x2="100%" y1="{y}" y2="{y}"/>'
            yield f'<text x="-8" y="{y}" dy="4" text-anchor="end">{_round_amount(level, self.currency)}</text>'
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
            yield f'<text{look} {where} text-anchor="middle">{_text(labels[index].short)}</text>'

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
        graph = _drawn("Bar", [each.values for each in self.series], options, _series_margin=air)
        places = [(each, i) for each in self.series for i, value in enumerate(each.values) if value is not None]
        bars = (
            f'<rect class="chart-bar tone-{_text(each.tone)}{" faded" * (self.highlight not in (None, index))}'
            f'{" dashed" * each.dashed}" rx="3" '
            + " ".join(f'{name}="{float(bar.get(name)):.1f}"' for name in ("x", "y", "width", "height"))
            + "/>"
            for (each, index), bar in zip(places, _shapes(graph, "rect"), strict=True)
        )
        return graph, "".join(bars)

    def _overlay(self, view: Any, labels: list[Label]) -> Iterator[str]:
        slot = (view.x(1) - view.x(0)) / len(labels) / len(self.series)
        for index, label in enumerate(labels):
            for place, each in enumerate(self.series):
                if said := self._said(each, index):
                    left = view.x(0) + slot * (index * len(self.series) + place)
                    link = each.links[index] if each.links else None
                    yield _linked(_column(left, slot, f"{label.long}\n{said}"), link)


@dataclass(frozen=True)
class Lines(_Plot):
    mark: Mark | None = None

    def _x(self, view: Any, index: int) -> float:
        return float(view.x(index / (len(self.labels) - 1) if len(self.labels) > 1 else 0.5))

    def _marks(self, options: dict[str, Any]) -> tuple[Any, str]:
        options = {**options, "show_dots": False, "allow_interruptions": True}
        graph = _drawn("Line", [each.values for each in self.series], options)
        areas, lines = [], []
        for number, each in enumerate(self.series):
            for path in _shapes(graph, "path", number):
                tone, course = f"tone-{_text(each.tone)}", _coarse(path.get("d"))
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
            yield _column(left, min(self._x(view, index) + slot / 2, _WIDTH) - left, said)

    def _point(self, view: Any, mark: Mark, value: int) -> str:
        left, top = self._x(view, mark.at), view.y(value)
        x, y = _across(left), _down(top)
        anchor = "start" if left < _WIDTH / 3 else "end" if left > _WIDTH * 2 / 3 else "middle"
        lift = 20 if (mark.below or value < 0) and top < _HEIGHT - 20 else -11  # never on the axis' labels
        words = f'<text x="{x}" y="{y}" dy="{lift}" text-anchor="{anchor}">{_text(mark.text)}</text>'
        return f'<g class="chart-point tone-{_text(mark.tone or "")}"><circle cx="{x}" cy="{y}" r="4.5"/>{words}</g>'


@dataclass(frozen=True)
class Doughnut(Chart):
    """A slice that is not positive is only in the legend."""

    slices: Sequence[Slice]
    centre: str = ""  # a few words for the hole

    def _legend(self) -> list[Key]:
        return [Key(s.name, f"tone-{s.tone}", format_money(s.value, self.currency), s.link) for s in self.slices]

    def _drawing(self) -> str:
        drawn = [each for each in self.slices if each.value > 0]
        options = {"width": _HEIGHT, "height": _HEIGHT, "inner_radius": 0.62}
        graph = _drawn("Pie", [[each.value] for each in drawn], options) if len(drawn) > 1 else None
        middle, ring = _HEIGHT // 2, '<circle class="chart-ring tone-{}" cx="100" cy="100" r="76">{}</circle>'
        shapes = [] if drawn else [ring.format("gray faded", "")]
        for number, each in enumerate(drawn):
            said = f"<title>{_text(each.name)}: {format_money(each.value, self.currency)}</title>"
            paths = (
                f'<path class="chart-slice tone-{_text(each.tone)}" d="{_coarse(path.get("d"))}">{said}</path>'
                for path in (_shapes(graph, "path", number) if graph else ())
            )
            shapes.append(_linked("".join(paths) if graph else ring.format(_text(each.tone), said), each.link))
        words = f'<text class="chart-centre" x="{middle}" y="{middle + 5}">{_text(self.centre)}</text>'
        return f'<svg viewBox="0 0 {_HEIGHT} {_HEIGHT}">{"".join(shapes)}{words}</svg>'


def _drawn(kind: str, series: list[Any], options: dict[str, Any], **attributes: float) -> Any:
    import pygal  # a tenth of a second

    bare = {"show_legend": False, "show_x_labels": False, "show_y_labels": False, "css": [], "js": []}
    graph = getattr(pygal, kind)(margin=0, spacing=0, min_scale=1, max_scale=2, **bare, **options)
    vars(graph).update(attributes)
    for values in series:
        graph.add("", list(values))
    graph.setup()
    return graph


def _shapes(graph: Any, tag: str, series: int | None = None) -> Iterator[Any]:
    for group in graph.nodes["plot"]:
        classes = group.get("class", "").split()
        if "series" in classes and (series is None or f"serie-{series}" in classes):
            yield from group.iter(tag)


def _levels(lowest: int, highest: int) -> range:
    """Three to five round amounts that span those two, zero among them."""
    highest = highest if highest > lowest else 100_00
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if -(-highest // step) - lowest // step <= 5)
    return range(lowest // step * step, highest + step, step)


def _round_amount(minor: int, currency: str) -> str:
    """1500000 -> '15 mil'. Nothing is rounded: a level has few digits."""
    amount = abs(major(minor, currency))
    unit, name = next((each for each in _UNITS if amount >= each[0]), _UNITS[-1])
    return "−" * (minor < 0) + f"{(amount / Decimal(unit)).normalize():f}".replace(".", ",") + name


def _column(left: float, width: float, said: str) -> str:
    place = f'x="{_across(left)}" width="{_across(width)}" height="100%"'
    return f'<rect class="chart-column" role="img" {place}><title>{_text(said)}</title></rect>'


def _linked(markup: str, link: str | None) -> str:
    return f'<a href="{_text(link)}">{markup}</a>' if link else markup


def _across(x: float) -> str:
    return f"{x / _WIDTH:.2%}"


def _down(y: float) -> str:
    return f"{y / _HEIGHT:.2%}"


def _coarse(path: str) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", path)


def _cut(name: str) -> str:
    return name if len(name) <= 14 else f"{name[:13].rstrip()}…"


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("", text))


@cache
def _own_styles() -> str:
    """The pages' own colours and marks, in their light form, which any SVG viewer can read."""
    folder = settings.STATICFILES_DIRS[0]
    workspace, charts = ((folder / name).read_text("utf-8") for name in ("caderninho.css", "charts.css"))
    colours = dict(re.findall(r"(--[a-z-]+): light-dark\((#\w+),", workspace.partition("@media")[0]))
    tones = re.findall(r"\.(tone-[a-z]+) \{ --tone: light-dark\((#\w+),", workspace)
    marks = charts.partition("/* Marks */")[2].replace("var(--tone)", "currentColor")
    marks = re.sub(r"var\((--[a-z-]+)\)", lambda found: colours[found[1]], marks)
    return "".join(f".{tone}{{color:{colour}}}" for tone, colour in tones) + " ".join(marks.split())
