"""The shapes, as pygal works them out."""

import re
from collections.abc import Iterator
from typing import Any


def plotted(kind: str, series: list[Any], options: dict[str, Any], **attributes: float) -> Any:
    import pygal  # a tenth of a second

    bare = {"show_legend": False, "show_x_labels": False, "show_y_labels": False, "css": [], "js": []}
    graph = getattr(pygal, kind)(margin=0, spacing=0, min_scale=1, max_scale=2, **bare, **options)
    vars(graph).update(attributes)
    for values in series:
        graph.add("", list(values))
    graph.setup()
    return graph


def shapes_of(graph: Any, tag: str, series: int | None = None) -> Iterator[Any]:
    for group in graph.nodes["plot"]:
        classes = group.get("class", "").split()
        if "series" in classes and (series is None or f"serie-{series}" in classes):
            yield from group.iter(tag)


def coarse(path: str) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", path)
