"""One typed model behind the flags, `truecast.toml` and the Dagster launchpad."""

from truecast.settings.forecasting import ForecastSettings
from truecast.settings.quality import QualitySettings
from truecast.settings.reading import ReadSettings
from truecast.settings.running import RunSettings

__all__ = ["ForecastSettings", "QualitySettings", "ReadSettings", "RunSettings", "Settings"]


class Settings(QualitySettings, ReadSettings, ForecastSettings, RunSettings):
    """Everything that a run can be told."""
