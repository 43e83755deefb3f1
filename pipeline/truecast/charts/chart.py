"""A chart as marks on two axes. It fills any width, while its text and strokes keep their size."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from truecast.charts.axes import Axis

GRID = 2000  # marks are placed on a square of this side, which is stretched to fit
_MOST_DOTS = 30
_LETTER = 6.6  # pixels


@dataclass
class Chart:
    """A style is a class in templates/chart.css."""

    title: str
    x: Axis
    y: Axis
    height: int = 170
    legend: dict[str, str] = field(default_factory=dict)  # by style
    marks: list[str] = field(default_factory=list)

    def line(self, x: ArrayLike, y: ArrayLike, style: str) -> None:
        self._path(f"line {style}", "M" + " ".join(self._points(x, y)))

    def dots(self, x: ArrayLike, y: ArrayLike, style: str) -> None:
        self._path(f"dots {style}", "".join(f"M{point}h.01" for point in self._points(x, y)))

    def trace(self, x: ArrayLike, y: ArrayLike, style: str) -> None:
        """A line, with dots on it while they are few enough to tell apart."""
        self.line(x, y, style)
        if np.size(x) <= _MOST_DOTS:
            self.dots(x, y, style)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, style: str) -> None:
        outline = self._points(x, low) + self._points(x, high)[::-1]
        self._path(f"area {style}", "M" + " ".join(outline))

    def bar(self, x: tuple[float, float], y: tuple[float, float], style: str) -> None:
        self.band(x, [y[0]] * 2, [y[1]] * 2, style)

    def bars(self, x: np.ndarray, bases: np.ndarray, tops: np.ndarray, style: str) -> None:
        """One at each whole number."""
        sides = (x - 0.4, bases), (x - 0.4, tops), (x + 0.4, tops), (x + 0.4, bases)
        corners = zip(*(self._points(*side) for side in sides), strict=True)
        self._path(f"area {style}", "".join("M" + " ".join(bar) for bar in corners))

    def level(self, y: float, style: str = "guide") -> None:
        self.line([self.x.low, self.x.high], [y, y], style)

    def resized(self, height: int) -> Chart:
        return replace(self, height=height)

    def without_legend(self) -> Chart:
        return replace(self, legend={})

    @property
    def margins(self) -> tuple[int, int, int, int]:
        """Room for the labels, in pixels, clockwise from the top."""
        widest = max(map(len, self.y.ticks.values()), default=0)
        left = int(_LETTER * max(widest, 4)) + 12  # so that charts in a column line up
        return 32 if self.legend else 14, 16, 42 if self.x.title else 24, left

    def __html__(self) -> Markup:
        top, right, bottom, left = self.margins
        return Markup(
            '<svg class="chart" role="img" aria-label="{}" height="{}" '
            'style="padding:{}px {}px {}px {}px">{}</svg>'
        ).format(self.title, top + self.height + bottom, top, right, bottom, left, self.drawing)

    @property
    def drawing(self) -> Markup:
        """What goes in an `svg` element the size of the plot, with the labels spilling out."""
        rules = "".join(f"M0 {GRID * (1 - y):.0f}H{GRID}" for y in self.y.place(list(self.y.ticks)))
        return Markup(
            f'<svg viewBox="0 0 {GRID} {GRID}" preserveAspectRatio="none">'
            f'<path class="line rule" d="{rules}"/>{"".join(self.marks)}</svg>'
            + "".join(self._labels())
        )

    def _labels(self) -> Iterator[str]:
        x, y = self.x, self.y
        for place, text in zip(x.place(list(x.ticks)), x.ticks.values(), strict=True):
            yield f'<text x="{place:.1%}" y="100%" dy="18">{escape(text)}</text>'
        for place, text in zip(y.place(list(y.ticks)), y.ticks.values(), strict=True):
            yield f'<text class="y" x="-8" y="{1 - place:.1%}" dy="4">{escape(text)}</text>'
        if x.title:
            yield f'<text x="50%" y="100%" dy="37">{escape(x.title)}</text>'
        if self.legend:
            entries = "\N{EM SPACE}".join(
                f'<tspan class="swatch {style}">●</tspan> {escape(text)}'
                for style, text in self.legend.items()
            )
            yield f'<text class="key" y="-16">{entries}</text>'

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        """Missing values are left out."""
        points = np.column_stack([self.x.place(x), 1 - self.y.place(y)])
        placed = np.rint(GRID * points[np.isfinite(points).all(axis=1)]).astype(int)
        return [f"{across},{down}" for across, down in placed.tolist()]

    def _path(self, style: str, data: str) -> None:
        if data.strip("M"):
            self.marks.append(f'<path class="{style}" d="{data}"/>')
