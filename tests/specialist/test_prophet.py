from dataclasses import replace

import holidays
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tests.specialist.support import DAILY, awkward_series, coverage, panel_of, run

from truecast.core.calendar import Calendar
from truecast.core.errors import InputError
from truecast.models import registry

pytest.importorskip("prophet")


def test_trend_week_holidays_and_a_regressor_are_recovered():
    rng, dates = np.random.default_rng(0), pd.date_range("2021-06-01", "2023-01-04")
    n, calendar = len(dates) - 28, holidays.country_holidays("US", years=range(2021, 2024))
    price = rng.normal(size=len(dates))
    is_holiday = np.array([day in calendar for day in dates])
    truth = np.arange(len(dates)) / 50 + 4 * (dates.dayofweek > 4) - 8 * is_holiday - 2 * price
    y = truth + rng.normal(0, 0.3, len(dates))
    panel = panel_of([y[:n]], DAILY, known={"trend": [price]})  # a name that Prophet reserves
    panel = replace(panel, starts=DAILY.periods(dates[:1]))
    forecast = run("prophet", panel, 28, country="US")
    assert is_holiday[n:].sum() == 4
    assert forecast.median[0] == approx(truth[n:], abs=1)
    assert coverage(forecast, y[n:]) > 0.55
    assert forecast.components["effect:trend"].values == approx(-2 * price[:n], abs=0.25)
    assert (run("prophet", panel, 28, country="US").quantiles == forecast.quantiles).all()


@pytest.mark.parametrize("calendar", [Calendar("month"), Calendar("minute", 60, timezone="CET")])
def test_awkward_series(calendar):
    forecast = run("prophet", panel_of(awkward_series()[1:], calendar))
    assert forecast.median[1:3] == approx(np.array([[7] * 3, [0] * 3]))


@pytest.mark.parametrize("options", [{"country": "Atlantis"}, {"grwoth": "flat"}])
def test_wrong_options_are_refused(options):
    with pytest.raises(InputError, match="options of prophet"):
        registry.create("prophet", options)
