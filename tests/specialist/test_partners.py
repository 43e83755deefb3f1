import numpy as np
import pandas as pd
import pytest
from tests.specialist.support import history_of, learned, paired, panel_of

import truecast
from truecast.core.errors import InputError
from truecast.prepare.pairs import PARTNER, in_order

NAN = np.nan


def keyed(rows, places):
    return panel_of(rows, keys={"place": np.array(places), "variable": np.array(["v"] * len(rows))})


def test_a_partner_shows_nothing_from_later_dates():
    panel = paired(keyed([[1, 2, 3, NAN, 5], [30, NAN, 50], [7, 8]], ["a", "a", "b"]))
    assert [list(row) for row in panel.past[PARTNER]] == [[1, 2, 30, 30, 50], [3, 3, 5], [7, 8]]


@pytest.mark.parametrize("places", [["a"], ["a", "b"], ["a", "a", "a"]])
def test_series_that_do_not_come_in_twos_are_refused(places):
    with pytest.raises(InputError, match="--value low --value high"):
        paired(keyed([[1, 2]] * len(places), places))


def test_a_series_without_its_partner_falls_back_with_the_reason():
    noise = np.random.default_rng(0).normal(size=(3, 40))
    history = history_of(paired(keyed(noise + np.c_[[0, 9, 0]], ["a", "a", "b"])), 2)
    failures = learned("range_var", history).predict(history).failures
    assert list(failures) == [2] and "partner" in failures[2]


def test_only_a_low_and_a_high_are_put_in_order():
    rows = [[5, 6], [1, 2], [1, 2], [5, 6], [1, 6], [5, 2]]
    panel = paired(keyed(rows, list("aabbcc")))
    forecasts = np.array([[3, 9], [4, 1], [4, 1], [3, 9], [4, 1], [3, 9]])
    assert in_order(panel, forecasts).tolist() == [[4, 9], [3, 1], [3, 1], [4, 9], [4, 1], [3, 9]]


def test_published_quantiles_stay_in_order_after_calibration_and_blending():
    rng, frames = np.random.default_rng(1), []
    for place in "abc":
        calm_then_wild = rng.normal(0, np.linspace(0.3, 2, 50))
        low = calm_then_wild.cumsum()
        frame = {"date": pd.date_range("2020", periods=50, freq="MS"), "place": place, "low": low}
        frames.append(pd.DataFrame(frame | {"high": low + rng.exponential(0.3, 50) ** 2}))
    forecasts = truecast.forecast(
        pd.concat(frames), 4, value=["low", "high"], models=["interval_ar", "naive"]
    )
    numbers = forecasts.filter(regex=r"^(q\d|mean)")
    low, high = (numbers[forecasts.unique_id.str.endswith(side)] for side in ("low", "high"))
    assert low.shape == (12, 14)
    assert (low.to_numpy() <= high.to_numpy()).all()
