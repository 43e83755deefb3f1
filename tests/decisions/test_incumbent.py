"""Reading a user's own forecasts, however they wrote them."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from truecast.core.errors import InputError
from truecast.core.settings import ForecastSettings, ReadSettings
from truecast.engine.fingerprint import fingerprint
from truecast.ingest import read_frame
from truecast.planning.incumbent.matching import Incumbent

MONTHS = pd.date_range("2021-01-01", periods=36, freq="MS")
SALES = pd.DataFrame(
    [(store, "tea", ds, 10.0 + t) for store in ("007", "b") for t, ds in enumerate(MONTHS)],
    columns=["store", "item", "ds", "y"],
)
PANEL = read_frame(SALES, ReadSettings(id=["store", "item"])).panel
CLEAN = pd.DataFrame(
    [
        (store, "tea", MONTHS[cutoff], MONTHS[cutoff + step], 1000.5 + cutoff + step)
        for store in ("007", "b")
        for cutoff in (26, 29)
        for step in (1, 2, 3)
    ],
    columns=["store", "item", "cutoff", "date", "forecast"],
)
NEXT_MONTH = CLEAN.cutoff + pd.DateOffset(months=1)


@pytest.fixture
def read(tmp_path):
    def read(frame, csv=None, panel=PANEL, **settings):
        frame.to_csv(tmp_path / "old.csv", index=False, **(csv or {}))
        found = Incumbent.of(str(tmp_path / "old.csv"), panel, ForecastSettings(**settings))
        return dict(found.tables)["backtests"].to_pandas(), found.notes[0]

    return read


def assert_is_clean(rows):
    assert rows.unique_id.tolist() == (CLEAN.store + "/tea").tolist()
    assert (rows.cutoff == CLEAN.cutoff).all()
    assert (rows.ds == CLEAN.date).all()
    assert (rows.q50 == CLEAN.forecast).all()
    assert (rows.y == rows.q50 - 990.5).all()


def test_points_get_no_invented_interval(read):
    rows, _ = read(CLEAN)

    assert_is_clean(rows)
    assert rows.filter(regex=r"^q\d").drop(columns="q50").isna().all(axis=None)
    assert set(zip(rows.model, rows.interval_method, strict=True)) == {("yours", "none")}


@pytest.mark.parametrize(
    "frame",
    [
        CLEAN.assign(cutoff=CLEAN.cutoff + pd.offsets.MonthEnd()),
        CLEAN.assign(cutoff=NEXT_MONTH),  # its first forecast is of that very month
        CLEAN.assign(cutoff=NEXT_MONTH + timedelta(days=4)).rename(columns={"cutoff": "Made on"}),
        CLEAN.assign(cutoff=NEXT_MONTH).rename(columns={"cutoff": "Forecast Date"}),
        CLEAN.assign(unique_id=CLEAN.store + "/tea").drop(columns=["store", "item"]),
        CLEAN.assign(date=CLEAN.date.dt.strftime("%b %Y"), store=" " + CLEAN.store, price=3),
        CLEAN.rename(columns={"forecast": "P50", "store": "STORE"}),
        pd.concat([CLEAN, CLEAN[:2]]),
    ],
)
def test_other_ways_to_write_the_same_forecasts(read, frame):
    assert_is_clean(read(frame)[0])


def test_a_european_export(read):
    assert_is_clean(read(CLEAN, {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"})[0])


def test_a_month_in_progress_was_not_seen(read):
    rows, _ = read(CLEAN.assign(cutoff=CLEAN.cutoff + timedelta(days=14)))
    assert set(rows.step) == {2, 3, 4}


def test_the_latest_forecast_made_in_a_period_counts(read):
    made = CLEAN.rename(columns={"cutoff": "created"})
    early = made.assign(created=NEXT_MONTH, forecast=0)
    assert_is_clean(
        read(pd.concat([early, made.assign(created=NEXT_MONTH + timedelta(days=7))]))[0]
    )


def test_columns_can_be_named(read):
    frame = CLEAN.rename(columns={"cutoff": "Stand", "forecast": "Plan"}).assign(Budget=1)
    assert_is_clean(read(frame, against_columns={"cutoff": "stand", "mean": "Plan"})[0])


def test_systems_across_the_header_or_down_a_column(read):
    across = CLEAN.rename(columns={"forecast": "SAP"}).assign(
        **{"SAP-lo-80": 1, "SAP-hi-95": 2000, "Planner": 5, "y": 0}
    )
    rows = read(across)[0].groupby("model").first()
    assert rows.index.tolist() == ["yours planner", "yours sap"]
    assert rows.loc["yours sap"].filter(regex=r"^q\d").dropna().to_dict() == {
        "q10": 1,
        "q50": 1027.5,
        "q975": 2000,
    }

    down = pd.concat([CLEAN.assign(system="A", p90=2000), CLEAN.assign(system="B")])
    methods = read(down)[0].groupby("model").interval_method.first()
    assert methods.to_dict() == {"yours A": "given", "yours B": "none"}


def test_what_cannot_be_scored_is_left_out_and_told(read):
    extra = [CLEAN[:1].assign(store="new"), CLEAN[:2].assign(date=pd.Timestamp("2030-01-01"))]
    rows, note = read(pd.concat([CLEAN, *extra]), horizon=2, origins=1)

    assert set(zip(rows.cutoff, rows.step, strict=True)) == {(MONTHS[29], 1), (MONTHS[29], 2)}
    for words in ("'new/tea'", "2 forecasts with no actual", "--horizon 3", "latest 1 cutoffs"):
        assert words in note


def test_one_zoned_series_needs_no_id(read):
    hours = pd.date_range("2024-10-25", periods=96, freq="h", tz="Europe/Berlin")
    panel = read_frame(pd.DataFrame({"ds": hours, "y": np.arange(96.0)}), ReadSettings()).panel
    rows, _ = read(pd.DataFrame({"cutoff": hours[48], "ds": hours[49:55], "yhat": 1}), panel=panel)

    assert (rows.step.tolist(), rows.y.tolist()) == ([*range(1, 7)], [*range(49, 55)])


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (CLEAN.drop(columns="cutoff"), "cutoff=COLUMN"),
        (CLEAN.drop(columns="forecast"), "mean=COLUMN"),
        (CLEAN.drop(columns="store"), "Nothing names its series"),
        (CLEAN.assign(item="coffee"), "None can be scored.*'007/coffee'"),
        (pd.concat([CLEAN, CLEAN.assign(forecast=1)]), "different forecasts for 2023-04-01"),
        (pd.concat([CLEAN, CLEAN[:1].assign(forecast="soon")]), "'soon' in row 14"),
        (pd.concat([CLEAN, CLEAN[:1].assign(cutoff="never")]), "'never' in row 14"),
    ],
)
def test_a_refusal_names_its_cause(read, frame, message):
    with pytest.raises(InputError, match=f"old.csv.*{message}"):
        read(frame)


def test_the_files_content_marks_the_run_but_not_its_backtests(tmp_path):
    settings, marks = ForecastSettings(against=str(tmp_path / "old.csv")), set()
    for frame in (CLEAN, CLEAN.assign(forecast=1)):
        frame.to_csv(settings.against)
        marks.add(fingerprint(PANEL, settings))

    assert len(marks) == 2
    assert fingerprint(PANEL, settings, 640) == fingerprint(PANEL, ForecastSettings(), 640)
