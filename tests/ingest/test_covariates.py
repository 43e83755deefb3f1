import numpy as np
import pandas as pd
import pytest
from tests.ingest.support import reading_from, values_in

from truecast.core.errors import InputError
from truecast.core.settings import Settings
from truecast.ingest import read_frame

SALES = """store,month,y,size,kind,temp,price,promo,sky
a,2024-01,1,10,mall,,,TRUE,sun
a,2024-02,2,10,mall,5,2.5,FALSE,rain
a,2024-04,4,10,mall,7,3,,sun
a,2024-05,,10,mall,99,4,TRUE,
b,2024-01,5,20,street,1,9,FALSE,sun
b,2024-02,6,20,street,,8,FALSE,sun
"""


def lists(columns):
    return {name: [list(row) for row in rows] for name, rows in columns.items()}


def test_named_columns_become_numeric_covariates_without_gaps(reading_of):
    reading = reading_of(
        SALES, static=["size", "kind"], past=["temp", "sky"], known=["price", "promo"]
    )
    panel = reading.sound_panel()
    assert values_in(reading) == {"a": [1, 2, None, 4], "b": [5, 6]}
    assert {name: list(x) for name, x in panel.static.items()} == {
        "size": [10, 20],
        "kind": ["mall", "street"],
    }
    assert lists(panel.past) == {
        "temp": [[0, 5, 5, 7], [1, 1]],
        "sky=rain": [[0, 1, 1, 0], [0, 0]],
        "sky=sun": [[1, 0, 0, 1], [1, 1]],
    }
    assert lists(panel.known) == {
        "price": [[2.5, 2.5, 2.5, 3, 4], [9, 8]],
        "promo": [[1, 0, 0, 0, 1], [0, 0]],
    }


def test_other_columns_are_not_covariates(reading_of):
    panel = reading_of(SALES).panel
    assert not (panel.static or panel.past or panel.known)


def test_a_past_covariate_never_depends_on_later_rows():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(30) < 0.6, np.nan, rng.normal(size=30))
    frame = pd.DataFrame({"ds": pd.date_range("2020-01-01", periods=30), "y": 1, "x": x})
    whole = reading_from(frame, past=["x"]).panel.past["x"][0]
    for cutoff in (2, 5, 11, 20):
        assert list(reading_from(frame[:cutoff], past=["x"]).panel.past["x"][0]) == list(
            whole[:cutoff]
        )


@pytest.mark.parametrize(
    ("future", "expected"),
    [
        ("Store,Month,Price\nb,2024-03,7\nc,2024-03,1", [[2.5, 2.5, 2.5, 3, 4], [9, 8, 7]]),
        ("month,price\n2024-06,1", [[2.5, 2.5, 2.5, 3, 4, 1], [9, 8, 8, 8, 8, 1]]),
    ],
    ids=["by series", "for all"],
)
def test_future_values_from_a_second_file(reading_of, tmp_path, future, expected):
    (tmp_path / "plan.csv").write_text(future)
    panel = reading_of(SALES, known=["price"], future=str(tmp_path / "plan.csv")).sound_panel()
    assert lists(panel.known) == {"price": expected}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"static": ["price"]}, "one value for each series"),
        ({"value": ["y"], "known": ["y"]}, "two roles"),
        ({"future": "plan.csv"}, "--known"),
        ({"holidays": ["Atlantis"]}, "no holidays"),
        ({"events": {"sale": {"dates": ["next week"]}}}, "not a date"),
        ({"events": {"sale": {"dates": ["2024-03-01"], "series": ["z"]}}}, "names 'z'"),
    ],
)
def test_mistaken_covariates_are_refused(reading_of, settings, cause):
    with pytest.raises(InputError, match=cause):
        reading_of(SALES, **settings)


def marked(panel, name, row=0):
    flags = panel.known[name][row]
    return panel.calendar.dates(panel.starts[row] + np.flatnonzero(flags))


def test_holidays_follow_the_local_day_past_the_horizon():
    hours = pd.date_range("2023-12-20", periods=48, freq="h", tz="Australia/Melbourne")
    settings = Settings.model_construct(holidays=["AU-VIC"], horizon=10_000)
    panel = read_frame(pd.DataFrame({"ds": hours, "y": 1}), settings).panel
    assert len(panel.known["holiday"][0]) >= 48 + 10_000
    christmas = pd.date_range("2023-12-25", periods=48, freq="h", tz="Australia/Melbourne")
    assert list(marked(panel, "holiday")[:48]) == list(christmas)


def test_events_mark_the_periods_that_hold_their_dates():
    quarters = pd.date_range("2023-01-01", periods=4, freq="QE")
    events = {
        "fair": {"dates": ["2023-03-30..2023-04-02", "2030-07-01"], "series": ["b"]},
        "christmas": {"dates": ["12-24..12-26"]},
    }
    columns = {"id": np.repeat(["a", "b"], 4), "ds": np.tile(quarters, 2), "y": 1}
    panel = reading_from(columns, events=events).panel
    assert not len(marked(panel, "event:fair"))
    assert list(marked(panel, "event:fair", 1).astype(str)) == [
        "2023-03-31",
        "2023-06-30",
        "2030-09-30",
    ]
    assert list(marked(panel, "event:christmas")[:50]) == list(
        pd.date_range("2023", periods=50, freq="YE")
    )


def test_a_blank_flag_is_no_only_where_the_column_never_says_no(reading_of):
    text = "month,y,open,sale,feast\n2024-01,1,yes,x,\n2024-02,2,no,,Carnival\n2024-03,,,,"
    assert lists(reading_of(text, known=["open", "sale", "feast"]).panel.known) == {
        "open": [[1, 0]],
        "sale": [[1, 0, 0]],
        "feast=Carnival": [[0, 1, 0]],
    }


def holidays_of(place, first, days=365):
    dates = pd.date_range(first, periods=days)
    panel = reading_from({"ds": dates, "y": 1.0}, holidays=[place]).sound_panel()
    return set(dates[panel.known["holiday"][0][:days] > 0].strftime("%m-%d"))


def test_a_place_is_named_in_any_way_that_the_library_knows():
    assert holidays_of("de-augsburg", "2023") - holidays_of("DE-BY", "2023") >= {"08-08"}
    assert holidays_of("MAR", "2023") == holidays_of("Morocco", "2023") >= {"07-30"}
    with pytest.raises(InputError, match=r"no region of Germany.*'Augsburg'"):
        holidays_of("DE-Paris", "2023")
    with pytest.raises(InputError, match="no holidays for 'JAN'"):
        holidays_of("JAN", "2023")


def test_years_that_the_library_lacks_are_never_just_empty():
    from holidays.countries import SriLanka

    with pytest.raises(InputError, match=f"not known for {SriLanka.end_year + 1}"):
        holidays_of("LK", str(SriLanka.end_year))
    assert {"01-01", "05-01", "12-25"} <= holidays_of("DE", "1985")


def test_the_future_file_replaces_a_value_that_the_data_has_too(reading_of, tmp_path):
    (tmp_path / "plan.csv").write_text("ds,price\n2024-03,7\n")
    text = "ds,y,price\n2024-01,1,2\n2024-02,1,3\n2024-03,,4\n2024-04,,5\n"
    panel = reading_of(text, known=["price"], future=str(tmp_path / "plan.csv")).sound_panel()
    assert panel.known["price"][0].tolist() == [2, 3, 7, 5]
