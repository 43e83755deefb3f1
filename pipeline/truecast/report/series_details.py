"""All that the warehouse holds on one series, for `truecast plot`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from truecast.charts import series
from truecast.charts.chart import Chart
from truecast.charts.series import Columns, periods_shown
from truecast.core.errors import InputError
from truecast.core.wording import listed, quoted
from truecast.report.gallery import grouped
from truecast.report.wording import Period
from truecast.warehouse.results import Results, Row, column

MOST_PERIODS = 50_000
_SIMILAR = """
    select unique_id from series
    order by contains(lower(unique_id), lower($1)) desc,
        jaro_winkler_similarity(lower(unique_id), lower($1)) desc, unique_id
    limit 5
"""
_BACKTESTS = """
    select
        cutoff, ds, ds as date, step, q025, q10, q50, q90, q975, y - q50 as error
    from backtests semi join (from candidates where is_published) using (model, interval_method)
    where unique_id = ? and cutoff in (select cutoff from origins where is_sampled)
    order by cutoff desc, step
"""
_DRIVERS = """
    select unique_id, ds, ds as date, driver, effect from drivers where unique_id = ? order by rowid
"""
_RESIDUALS = """
    select model, ds as date, value from components
    where unique_id = ? and name = 'residual' order by model, ds
"""
_AUTOCORRELATIONS = r"""
    select model, regexp_extract(name, '\d+')::int as lag, value from estimates
    where unique_id = ? and name similar to 'acf:\d+' order by model, lag
"""


@dataclass
class SeriesDetails:
    results: Results
    series: Row

    @classmethod
    def of(cls, results: Results, unique_id: str) -> SeriesDetails:
        if found := results.first("from series where unique_id = ?", unique_id):
            return cls(results, found)
        similar = column(results.rows(_SIMILAR, unique_id), "unique_id")
        hint = f"The nearest ids are {listed(similar)}." if similar else "No run has finished yet."
        raise InputError(f"No series has the id {quoted(unique_id)}. {hint}")

    @cached_property
    def forecast(self) -> list[Row]:
        return self._rows("from forecasts where unique_id = ? order by step")

    @cached_property
    def overrides(self) -> dict[object, Row]:
        """By date."""
        query = "from overrides where unique_id = ? and run_id = ?"
        run = self.results.run if self.results.has("overrides") else None
        rows = self.results.rows(query, self.series.unique_id, run.run_id) if run else []
        return {row.ds: row for row in rows}

    @property
    def exceptions(self) -> list[Row]:
        has_them = self.results.has("exceptions")
        return self._rows("from exceptions where unique_id = ?") if has_them else []

    @cached_property
    def scores(self) -> list[Row]:
        return self._rows("from series_scores where unique_id = ? order by crps, model")

    def charts(self) -> list[Chart]:
        forecast = filter(None, [self.forecast_chart(), self.drivers_chart()])
        return [*forecast, *self.backtest_charts(), *self.residual_charts()]

    def drivers_chart(self) -> Chart | None:
        found = self._grouped(_DRIVERS) if self.results.has("drivers") else {}
        return series.drivers(found[self.series.unique_id]) if found else None

    def forecast_chart(self, periods: int | None = None) -> Chart:
        query = "select unique_id, ds as date, * exclude (unique_id) from forecasts"
        (forecast,) = self._grouped(f"{query} where unique_id = ? order by step").values()
        shown = slice(-(periods or periods_shown(len(self.forecast))), None)
        history = self._part(shown) if self.series.length else None
        return series.fan(f"Forecast of {self.series.unique_id}", history, forecast).resized(260)

    def history_chart(self) -> Chart | None:
        """Only where the forecast's own chart leaves some out."""
        if self.series.length <= periods_shown(len(self.forecast)):
            return None
        return replace(self.forecast_chart(MOST_PERIODS), title="The longer view", height=140)

    def backtest_charts(self) -> list[Chart]:
        """Latest first."""
        period, charts = Period.of(self.results.frequency), []
        for forecast in self._backtests:
            # A series may have no value on the cutoff itself, so count back from a step.
            cutoff = np.searchsorted(self._history["ds"], forecast["ds"][0]) - forecast["step"][0]
            start = max(cutoff - periods_shown(len(self.forecast)) // 2, 0)
            history = self._part(slice(start, cutoff + len(self.forecast) + 1))
            title = f"Backtest from {period.date(self._history['date'][cutoff].item())}"
            charts.append(series.backtest(title, history, forecast, cutoff - start))
        return charts

    def residual_charts(self) -> list[Chart]:
        """The backtests' errors, and then the one-step residuals of each diagnosed model."""
        charts = []
        if self._backtests:
            dates, errors = (
                np.concatenate([part[name] for part in self._backtests])
                for name in ("date", "error")
            )
            charts.append(series.residuals("Backtests: actual less median", dates, errors))
        lags = self._grouped(_AUTOCORRELATIONS)
        for model, fit in self._grouped(_RESIDUALS).items():
            dates, errors = fit["date"][-MOST_PERIODS:], fit["value"][-MOST_PERIODS:]
            charts.append(series.residuals(f"{model}: residuals of the fit", dates, errors))
            if acf := lags.get(model):
                title = f"{model}: their autocorrelation"
                charts.append(series.autocorrelations(title, acf["lag"], acf["value"]))
        return charts

    @cached_property
    def _history(self) -> Columns:
        query = "select unique_id, ds, ds as date, coalesce(y, y_used) as value, is_filled"
        (history,) = self._grouped(
            f"{query} from observations where unique_id = ? order by ds"
        ).values()
        return history

    @cached_property
    def _backtests(self) -> list[Columns]:
        return list(self._grouped(_BACKTESTS).values())

    def _part(self, periods: slice) -> Columns:
        return {name: values[periods] for name, values in self._history.items()}

    def _rows(self, query: str) -> list[Row]:
        return self.results.rows(query, self.series.unique_id)

    def _grouped(self, query: str) -> dict[object, Columns]:
        return grouped(self.results, query, self.series.unique_id)
