from truecast.settings.base import Section


class ReadSettings(Section):
    """How a file becomes a panel."""

    id: list[str] = []
    """A column that names the series. Repeat it for a key of several columns."""
    time: str | None = None
    """The column of dates."""
    value: list[str] = []
    """A column to forecast. Repeat it for several."""
    freq: str | None = None
    """The frequency, such as 15min, h, D, B, W, MS, QS or YS. Inferred if not given."""
    timezone: str | None = None
    """The time zone of the file's clock times, such as Europe/Berlin."""
    sheet: str | None = None
    """The sheet of a workbook."""
    tier_column: str | None = None
    """A column that gives each series' tier, in place of tiers by length of history."""
