"""Lasting bias and stops, among weekly series that are otherwise only noise."""

import numpy as np
import pandas as pd
import pytest
from tests.pipeline.support import query, truecast

WEEKS = pd.date_range("2022-01-03", periods=150, freq="W-MON")


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("exceptions"), np.random.default_rng(0)
    rows = pd.DataFrame(200 * random.lognormal(0, 0.03, (len(WEEKS), 40)), WEEKS).add_prefix("s")
    since = (np.arange(len(WEEKS)) - 130).clip(0)
    rows["s0"] *= 1.2**since
    rows["s1"] *= 200 * 0.75**since
    rows.loc[WEEKS[130] :, "s2"] = rows.loc[WEEKS[60] :, "s3"] = np.nan
    rows.to_csv(folder / "sales.csv", index_label="week")
    flags = ["--horizon", "4", "--origins", "4", "--preset", "fast", "--models", "ses"]
    outcome = truecast("run", folder / "sales.csv", "--warehouse", folder / "w", *flags)
    assert outcome.status == 0, outcome.err
    return query(folder / "w", "from exceptions where unique_id is not null").set_index("unique_id")


def test_only_series_that_outrun_their_forecasts_have_a_lasting_bias(found):
    words = found.message.str.extract("forecasts ran (low|high) in all 4 backtests")[0]
    assert words.dropna().to_dict() == {"s0": "low", "s1": "high"}


def test_a_stop_is_raised_while_it_is_news_whatever_the_horizon(found):
    stopped = found.query("kind == 'stopped'").message
    assert stopped.to_dict() == {"s2": "It has had no value for 20 periods, so it is in no total."}
