"""Charts as an SVG picture that stands alone."""

from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from truecast.charts.chart import Chart

WIDTH = 640
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Picture:
    """Charts one under another. A notebook shows it."""

    charts: list[Chart] = field(repr=False)

    @property
    def svg(self) -> str:
        return TEMPLATES.get_template("picture.svg").render(charts=self.charts, width=WIDTH)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg
