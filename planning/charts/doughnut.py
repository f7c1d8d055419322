"""Parts of a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from finance.money import format_money
from planning.charts.figure import HEIGHT, Chart, Key, escaped, linked
from planning.charts.geometry import coarse, plotted, shapes_of


class Slice(NamedTuple):
    name: str
    value: int
    tone: str
    link: str | None = None


@dataclass(frozen=True)
class Doughnut(Chart):
    """A slice that is not positive is only in the legend."""

    slices: Sequence[Slice]
    centre: str = ""  # a few words for the hole

    def _legend(self) -> list[Key]:
        return [Key(s.name, f"tone-{s.tone}", format_money(s.value, self.currency), s.link) for s in self.slices]

    def _drawing(self) -> str:
        drawn = [each for each in self.slices if each.value > 0]
        options = {"width": HEIGHT, "height": HEIGHT, "inner_radius": 0.62}
        graph = plotted("Pie", [[each.value] for each in drawn], options) if len(drawn) > 1 else None
        middle, ring = HEIGHT // 2, '<circle class="chart-ring tone-{}" cx="100" cy="100" r="76">{}</circle>'
        shapes = [] if drawn else [ring.format("gray faded", "")]
        for number, each in enumerate(drawn):
            said = f"<title>{escaped(each.name)}: {format_money(each.value, self.currency)}</title>"
            paths = (
                f'<path class="chart-slice tone-{escaped(each.tone)}" d="{coarse(path.get("d"))}">{said}</path>'
                for path in (shapes_of(graph, "path", number) if graph else ())
            )
            shapes.append(linked("".join(paths) if graph else ring.format(escaped(each.tone), said), each.link))
        words = f'<text class="chart-centre" x="{middle}" y="{middle + 5}">{escaped(self.centre)}</text>'
        return f'<svg viewBox="0 0 {HEIGHT} {HEIGHT}">{"".join(shapes)}{words}</svg>'
