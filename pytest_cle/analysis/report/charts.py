"""The geometry of three kinds of chart. The template draws them as SVG, so that it escapes every label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

WIDTH, HEIGHT = 360, 210
LEFT, RIGHT, TOP, BOTTOM = 46, 340, 12, 170
BAR_LEFT, BAR_RIGHT, BAR_ROW = 130, 305, 17
MAX_TICKS = 8

Format = Callable[[float], str]
Series = Mapping[str, Sequence[tuple[float, float]]]


class Mark(NamedTuple):
    x: float
    y: float
    label: str
    width: float = 0
    series: str = ""


@dataclass
class Chart:
    title: str
    note: str
    height: int = HEIGHT
    x_ticks: list[Mark] = field(default_factory=list)
    y_ticks: list[Mark] = field(default_factory=list)
    lines: dict[str, str] = field(default_factory=dict)
    points: list[Mark] = field(default_factory=list)
    bars: list[Mark] = field(default_factory=list)
    names: list[Mark] = field(default_factory=list)


def curves(title: str, note: str, series: Series, show_x: Format, joined: bool = True) -> Chart:
    """Shares from 0 to 1 against x, as lines or as single points."""
    xs = sorted({x for points in series.values() for x, _ in points})
    low, high = (xs[0] if joined else 0), xs[-1]

    def place(x: float, y: float) -> tuple[float, float]:
        across = (x - low) / (high - low) if high > low else 0.5
        return round(LEFT + 10 + across * (RIGHT - LEFT - 20), 1), round(BOTTOM - y * (BOTTOM - TOP), 1)

    ticks = xs[:: -(-len(xs) // MAX_TICKS)] if joined else [0, high / 2, high]
    chart = Chart(title, note)
    chart.x_ticks = [Mark(*place(x, 0), show_x(x)) for x in ticks]
    chart.y_ticks = [Mark(*place(low, y), f"{y:.0%}") for y in (0, 0.25, 0.5, 0.75, 1)]
    for name, points in series.items():
        chart.points += [Mark(*place(x, y), f"{name}: {show_x(x)}, {y:.0%}", series=name) for x, y in points]
        if joined:
            chart.lines[name] = " ".join("{},{}".format(*place(x, y)) for x, y in sorted(points))
    return chart


def bars(title: str, note: str, rows: Sequence[tuple[str, str, float]], show: Format, full: float = 0) -> Chart:
    """A bar for each (label, series, value), from zero. `full` is the least value that fills the width."""
    values = [value for _, _, value in rows]
    low, high = min(0, *values), max(full, *values)

    def place(value: float) -> float:
        return round(BAR_LEFT + (value - low) / ((high - low) or 1) * (BAR_RIGHT - BAR_LEFT), 1)

    chart = Chart(title, note, height=len(rows) * BAR_ROW + 8)
    for index, (label, series, value) in enumerate(rows):
        start, end = sorted((place(0), place(value)))
        chart.bars.append(Mark(start, index * BAR_ROW + 4, show(value), max(end - start, 1), series))
        if index == 0 or label != rows[index - 1][0]:
            chart.names.append(Mark(BAR_LEFT - 6, index * BAR_ROW + 4, label))
    return chart
