"""Charts for the students' reports. They stay legible however wild the numbers in them are.

ziaplot draws them, because it needs a quarter of matplotlib's time and writes half the bytes.
"""

from collections.abc import Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

import numpy as np
import ziaplot
from numpy.typing import ArrayLike
from ziaplot.style.style import Style

from grader.checks import as_path

# These differ to colour-blind readers too, but shapes, dashes and words carry the meaning.
INK, BLUE, ORANGE, GREY = "#1b2230", "#0067a8", "#d95f02", "#8a919c"
MOST_ROWS = 200

_FAR = 1000  # in chart diagonals; browsers misdraw lines that end much further out

# ziaplot 0.9 deep-copies a style at every look-up, which is three quarters of a picture's time.
Style.values = lambda self: {key: item for key, item in vars(self).items() if item is not None}
ziaplot.config.text = "text"
ziaplot.config.precision = 1
ziaplot.css("""
    Canvas { color: white; }
    Graph { color: white; edge_color: #57606a; edge_width: 1; }
    Graph.GridX { color: none; }
    Graph.GridY { color: none; }
    Graph.Title { font_size: 15; }
    Graph.XName { font_size: 14; }
    Graph.YName { font_size: 14; }
    Graph.TickX { font_size: 13; height: 4; stroke_width: 1; }
    Graph.TickY { font_size: 13; height: 4; stroke_width: 1; }
    Graph.Legend { font_size: 13; radius: 30; edge_color: none; }
    Graph.LegendText { font_size: 13; }
""")


class Axis(NamedTuple):
    name: str
    ticks: Sequence[float]  # ascending; the chart ends just beyond the first and the last
    labels: Sequence[str] | None = None


class Chart:
    """A fixed window on the plane. Whatever has a `name` is listed in the legend."""

    def __init__(self, x: Axis, y: Axis, margin: float = 0.2) -> None:
        """`margin` is the room beyond the outer ticks, as a fraction of the gap between two."""
        self._low, self._high = np.array([_ends(x, margin), _ends(y, margin)]).T
        self._centre = (self._low + self._high) / 2
        self._diagonal = np.hypot(*(self._high - self._low))
        graph = self._graph = ziaplot.Graph()
        graph.fullbox = True
        graph.size(420, 320).legend("right")
        graph.css(f"Graph.TickX {{ pad: {margin}; }} Graph.TickY {{ pad: {margin}; }}")
        graph.axesnames(x.name, y.name)
        graph.xticks(x.ticks, x.labels).xrange(x.ticks[0], x.ticks[-1])
        # The spaces keep the axis's name clear of its labels.
        labels = [f"  {label}" for label in y.labels or y.ticks]
        graph.yticks(y.ticks, labels).yrange(y.ticks[0], y.ticks[-1])

    def shows(self, points: ArrayLike) -> np.ndarray:
        return np.all((self._low <= points) & (points <= self._high), axis=-1)

    def dots(
        self,
        points: ArrayLike,
        shape: str,
        fill: str,
        name: str = "",
        radius: float = 5,
        edge: str = "white",
    ) -> None:
        """`shape` is one of `o`, `^`, `s`, `x` and `+`."""
        points = np.reshape(points, (-1, 2))
        if len(visible := points[self.shows(points)]):
            # One point alone would be written as an unfinished SVG path.
            dots = ziaplot.Scatter(*np.resize(visible, (max(len(visible), 2), 2)).T.tolist())
            style = f"shape: {shape}; radius: {radius}; color: {fill}; edge_color: {edge}"
            # Without a width of 0, the legend would draw a line through the marker.
            self._add(dots, f"{style}; edge_width: 1.3; stroke_width: 0", name)

    def curve(
        self, points: ArrayLike, colour: str, name: str = "", dash: str = "-", width: float = 2
    ) -> None:
        """Join the points, up to the first that lies very far outside the window."""
        points = np.array(points, dtype=float)
        distances = np.abs(points - self._centre).max(axis=1)
        for first in np.flatnonzero(distances > _FAR * self._diagonal)[:1]:
            points = points[: first + 1]
            points[first] *= _FAR * self._diagonal / distances[first]
        style = f"color: {colour}; stroke: {dash}; stroke_width: {width}"
        self._add(ziaplot.PolyLine(*points.T.tolist()), style, name)

    def line(self, w: ArrayLike, colour: str, name: str, dash: str = "-") -> bool:
        """Draw `w @ (1, x, y) = 0`, and say whether it crosses the window."""
        normal, offset = self._hesse_form(w)
        if abs(offset) >= np.abs(normal) @ (self._high - self._centre):
            return False
        self.curve(self._chord(normal, offset), colour, name, dash)
        return True

    def shade(self, w: ArrayLike) -> None:
        """Tint the side where `w @ (1, x, y) > 0`."""
        normal, offset = self._hesse_form(w)
        edge = self._chord(normal, offset)
        self.outlines([[*edge, *(edge[::-1] + 2 * self._diagonal * normal)]], "none", "#dcecf8")

    def outlines(self, rings: ArrayLike, colour: str, fill: str = "none") -> None:
        """Closed curves of equally many points."""
        if corners := np.asarray(rings).tolist():
            polygon = ziaplot.Polygon(*corners)
            polygon.svg.set("stroke-width", "1")
            self._add(polygon, f"color: {colour}; fill_color: {fill}")

    def label(self, point: ArrayLike, text: str, colour: str = INK) -> None:
        x, y = np.asarray(point).tolist()
        label = ziaplot.Text(x, y, text, halign="center", valign="center")
        self._add(label, f"color: {colour}; font_size: 13")

    def svg(self, title: str) -> str:
        # The title stands on the frame, so it gets its room from a shift of its own.
        drawn = self._graph.title(title).tosvg()
        return drawn.replace('font-size="15"', 'font-size="15" dy="-7"')

    def _add(self, component: Any, style: str, name: str = "") -> None:
        self._graph.add(component.style(style).name(name) if name else component.style(style))

    def _hesse_form(self, w: ArrayLike) -> tuple[np.ndarray, float]:
        """A line's unit normal and the centre's signed distance from it, at most a diagonal."""
        w = scaled(w)
        score, length = w[0] + w[1:] @ self._centre, np.hypot(*w[1:])
        if abs(score) >= length * self._diagonal:
            return np.array([1.0, 0.0]), self._diagonal if score > 0 else -self._diagonal
        return w[1:] / length, score / length

    def _chord(self, normal: np.ndarray, offset: float) -> np.ndarray:
        along = self._diagonal * np.array([-normal[1], normal[0]])
        return self._centre - offset * normal + np.array([-along, along])


def scaled(w: ArrayLike) -> np.ndarray:
    """Weights that make the same decisions, and whose scores cannot overflow."""
    size = np.abs(w).max()
    if not np.isfinite(size):
        raise ValueError("infinite weights cannot be drawn")
    return np.asarray(w) / (size or 1)


def finite_path(path: Any, width: int) -> np.ndarray:
    """A path's first rows: at most `MOST_ROWS`, and none from the first NaN or infinity on."""
    rows = takewhile(lambda row: np.isfinite(np.asarray(row, float)).all(), islice(path, MOST_ROWS))
    return as_path(list(rows), width)


def _ends(axis: Axis, margin: float) -> tuple[float, float]:
    room = margin * (axis.ticks[1] - axis.ticks[0])
    return axis.ticks[0] - room, axis.ticks[-1] + room
