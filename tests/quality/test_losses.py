"""A delivery that lacks what is published stops the run, and an honest one does not."""

from dataclasses import replace

import numpy as np
import pytest
from tests.quality.panels import JANUARY_2010, failures, panel_of, sales

from truecast.core.calendar import MONTH_END, Calendar

Y = sales(20, 61)
OLD = panel_of(Y[:, :60])
RANDOM = np.random.default_rng(0).random(Y.shape)
HOLES = (RANDOM < 0.3) & (np.arange(61) % 60 > 0)
MONTH_ENDS = Calendar("month", day_of_month=MONTH_END)


def stoppers(new, old=OLD, **options):
    return {name: r.message for name, r in failures(new, old, **options).items() if r.stops_run}


def renamed(panel, count):
    return replace(panel, ids=np.r_[panel.ids[:count] + "_new", panel.ids[count:]])


@pytest.mark.parametrize(
    ("new", "share"),
    [
        pytest.param(panel_of(Y[:14]), 0.3, id="cut off"),
        pytest.param(panel_of(np.where(HOLES, np.nan, Y)), HOLES.sum() / 1200, id="blank"),
        pytest.param(panel_of(np.where(HOLES, 0, Y)), HOLES.sum() / 1200, id="zero"),
        pytest.param(panel_of(Y[:, 19:], start=JANUARY_2010 + 19), 18 / 59, id="old years"),
        pytest.param(panel_of(Y[:, 60:], start=JANUARY_2010 + 60), 1, id="only the new month"),
        pytest.param(panel_of([*Y[:12], *Y[12:, :15]]), 0.3, id="some series cut short"),
        pytest.param(renamed(panel_of([*sales(6, 61, 1), *Y[6:]]), 6), 0.3, id="other series"),
        pytest.param(panel_of(Y[:14], MONTH_ENDS), 0.3, id="on other days"),
    ],
)
def test_a_large_loss_is_measured_and_is_the_only_failure(new, share):
    (result,) = failures(new, OLD).values()
    assert (result.name, result.stops_run) == ("lost_values", True)
    assert f"lost {share:.0%} of" in result.message


@pytest.mark.parametrize(
    "new",
    [
        pytest.param(OLD, id="the same again"),
        pytest.param(panel_of(Y[:17]), id="a few retired"),
        pytest.param(renamed(panel_of(Y[:, 1:], start=JANUARY_2010 + 1), 10), id="renamed"),
        pytest.param(panel_of([*Y[:18], *Y[18:, :57]]), id="a few withdraw their latest"),
        pytest.param(panel_of(Y / 1000), id="new units"),
        pytest.param(panel_of(Y, MONTH_ENDS), id="month ends"),
    ],
)
def test_an_honest_delivery_passes(new):
    assert stoppers(new) == {}


def test_a_window_may_move_as_far_as_it_likes():
    assert stoppers(panel_of(Y[:, 24:60], start=JANUARY_2010 + 24), panel_of(Y[:, :36])) == {}


def test_series_that_stopped_long_ago_may_be_dropped():
    assert stoppers(panel_of(Y[:10]), panel_of([*Y[:10, :60], *Y[10:, :40]])) == {}


def test_lost_sales_show_among_many_zeros():
    old = np.where(RANDOM > 0.8, np.rint(Y), 0)
    new = np.where(RANDOM > 0.87, old, 0)
    share = 1 - np.count_nonzero(new) / np.count_nonzero(old)
    assert f"lost {share:.0%} of" in stoppers(panel_of(new), panel_of(old))["lost_values"]


def test_rows_lost_from_a_log_show_in_its_sums():
    old = np.rint(Y).astype(int)
    new = np.random.default_rng(1).binomial(old, 0.71)
    assert "lost 29% of" in stoppers(panel_of(new), panel_of(old), are_sums=True)["lost_values"]
    assert stoppers(panel_of(old), panel_of(new), are_sums=True) == {}


@pytest.mark.parametrize(
    ("new", "end"),
    [
        pytest.param(panel_of(Y[:, :59]), "2014-11-01", id="by one period"),
        pytest.param(panel_of(Y[:, :30]), "2012-06-01", id="by half"),
        pytest.param(panel_of([Y[0], *Y[1:, :57]]), "2014-09-01", id="but for one series"),
        pytest.param(panel_of(Y[:, :59], MONTH_ENDS), "2014-11-30", id="on other days"),
    ],
)
def test_a_file_that_ends_earlier_is_refused(new, end):
    (result,) = failures(new, OLD).values()
    assert (result.name, result.stops_run) == ("latest_date", True)
    assert f"by {end}, not on 2014-12-" in result.message


def test_a_loss_that_is_accepted_is_still_reported():
    new = panel_of(Y[:10, :59])
    assert set(stoppers(new)) == {"latest_date", "lost_values"}
    found = failures(new, OLD, accept_loss=True)
    assert {"latest_date", "lost_values", "vanished_series"} <= set(found)
    assert not any(result.stops_run for result in found.values())
    assert stoppers(new, max_lost_share=0.5, skip_checks=["latest_date"]) == {}


def test_dates_that_move_within_their_period_rewrite_nothing():
    assert failures(panel_of(Y, MONTH_ENDS), OLD) == {}
