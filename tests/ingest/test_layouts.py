import numpy as np
import pandas as pd
import pytest
from tests.ingest.support import finding, reading_from, series_in, values_in

from truecast.core.errors import InputError

TWO = {"a": ("2024-01-01", [1, 2, 3]), "b": ("2024-01-01", [4, 5, 6])}
LONG = [(name, n, y) for name, (_, ys) in TWO.items() for n, y in enumerate(ys, 1)]
LAYOUTS = {
    "a column a series": "month,a,b\n2024-01,1,4\n2024-02,2,5\n2024-03,3,6\nTotal,6,15",
    "start and end": "from;to;a;b\n"
    + "".join(f"01.0{n}.2024;01.0{n + 1}.2024;{n};{n + 3}\n" for n in (1, 2, 3)),
    "a column a date": "sku,Jan 2024,Feb 2024,Mar 2024,Q1 2024\n"
    "a,1,2,3,6\nb,4,5,6,15\nTotal,5,7,9,21",
    "dates inside names": "Keyword,Avg,Hits: Jan 2024,Hits: Feb 2024,Hits: Mar 2024,Tag\n"
    "a,2,1,2,3,x\nb,5,4,5,6,y",
    "a launch date beside": "sku,launched,2024-01,2024-02,2024-03\n"
    "a,2020-01-05,1,2,3\nb,2021-03-09,4,5,6",
    "year and month": "who,year,month,y\n" + "".join(f"{s},2024,{n},{y}\n" for s, n, y in LONG),
    "serial numbers across": "sku,45292,45323,45352\na,1,2,3\nb,4,5,6",
    "months across": "who,Year,Jan,Feb,Mar,Apr,Annual\na,2024,1,2,3,,6\nb,2024,4,5,6,,15",
    "a remark and an export date": "remark,exported,who,when,n\n"
    + "".join(f"r{y},2024-09-09,{s},2024-0{n}-01,{y}\n" for s, n, y in LONG),
    "parts of the date beside it": "who,date,year,month,sold\n"
    + "".join(f"{s},2024-0{n}-01,2024,{n},{y}\n" for s, n, y in LONG),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_panel(reading_of, layout):
    assert series_in(reading_of(LAYOUTS[layout])) == TWO


def test_years_as_column_names_over_values_that_look_like_years(reading_of):
    reading = reading_of("Source,Survey\n\nCountry,Code,2001,2002\nA,a,1990,1995\nB,b,7,8")
    assert series_in(reading) == {"A": ("2001-01-01", [1990, 1995]), "B": ("2001-01-01", [7, 8])}


def test_years_above_quarters(reading_of):
    text = ",2023,,,,2024,,,\nsku,Q1,Q2,Q3,Q4,Q1,Q2,Q3,Q4\na,1,2,3,4,5,6,7,8"
    assert series_in(reading_of(text)) == {"a": ("2023-01-01", [1, 2, 3, 4, 5, 6, 7, 8])}


def test_months_down_and_years_across(reading_of):
    months = pd.date_range("2023", periods=12, freq="MS").strftime("%b")
    rows = [f"{month},{n},{n + 12}" for n, month in enumerate(months)]
    reading = reading_of("\n".join(["Month,2023,2024", *rows, "Total,66,210"]))
    assert series_in(reading) == {"y": ("2023-01-01", list(range(24)))}


def test_a_small_table_above_the_data_is_not_its_header(reading_of):
    text = "lat,lon,height,zone\n52.5,13.4,38,GMT\n\ntime,temp\n2024-01-01,3\n2024-01-02,4"
    assert values_in(reading_of(text)) == {"temp": [3, 4]}


def test_several_variables_in_dated_columns(reading_of):
    text = "sku,Units 2023,Units 2024,Cost 2023,Cost 2024\na,1,2,3,4"
    assert values_in(reading_of(text)) == {"a/cost": [3, 4], "a/units": [1, 2]}
    assert values_in(reading_of(text, value=["Units"])) == {"a": [1, 2]}


def test_numbers_and_codes_as_names_of_series(reading_of):
    reading = reading_of("date,101,2002,2003,NO\n2024-01-01,1,2,3,4\n2024-01-02,5,6,7,8")
    assert values_in(reading) == {"101": [1, 5], "2002": [2, 6], "2003": [3, 7], "NO": [4, 8]}


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,y\n2024-01-01,22:00,1\n2024-01-01,23:00,2\n2024-01-02,00:00,3",
        "year,month,day,hour,y\n2024,1,1,22,1\n2024,1,1,23,2\n2024,1,2,0,3",
        "date,21:00,22:00,23:00,24:00\n2024-01-01,,1,2,3",
    ],
)
def test_times_of_day_apart_from_their_dates(reading_of, text):
    assert series_in(reading_of(text)) == {"y": ("2024-01-01 22:00", [1, 2, 3])}


def test_ids_are_text_in_one_order_whatever_the_rows(reading_of):
    rows = [f"{name},{year},1" for name in ("NA", "7", "007") for year in (2020, 2021)]
    for seed in range(3):
        text = "\n".join(["unique_id,ds,y", *np.random.default_rng(seed).permutation(rows)])
        assert list(reading_of(text).panel.ids) == ["007", "7", "NA"]


def test_the_key_is_the_fewest_columns_that_tell_series_apart():
    index = pd.MultiIndex.from_product([["x", "y", "z"], [1, 2], range(2020, 2024)])
    frame = index.to_frame(False, ["town", "aisle", "year"]).assign(trips=np.arange(24) * 1.5)
    frame.insert(0, "coast", frame.town.map({"x": "east", "y": "east", "z": "west"}))
    panel = reading_from(frame).sound_panel()
    assert list(panel.ids) == ["x/1", "x/2", "y/1", "y/2", "z/1", "z/2"]
    assert list(panel.keys["aisle"]) == ["1", "2"] * 3


def test_keys_that_join_alike_stay_apart():
    columns = {"a": ["x/y", "x"], "b": ["z", "y/z"], "ds": "2024", "y": [1, 2]}
    assert values_in(reading_from(columns, id=["a", "b"])) == {"x | y/z": [2], "x/y | z": [1]}


def test_several_value_columns_need_a_choice(reading_of):
    text = "city,date,low,high\n" + "".join(f"{s},2024-0{n},{y},{y + 9}\n" for s, n, y in LONG)
    with pytest.raises(InputError, match=r"'low', 'high'.*--value"):
        reading_of(text)
    panel = reading_of(text, value=["LOW", "high"]).panel
    assert list(panel.ids) == ["a/high", "a/low", "b/high", "b/low"]
    assert list(panel.keys["variable"]) == ["high", "low"] * 2
    assert list(panel.y[2]) == [13, 14, 15]
    with pytest.raises(InputError, match="no column 'mean' for --value"):
        reading_of(text, value=["mean"])


def test_unrelated_date_columns_need_a_choice(reading_of):
    text = "ordered,shipped,n\n2024-01,2024-03,1\n2024-01,2024-04,2\n2024-02,2024-04,3"
    with pytest.raises(InputError, match="--time"):
        reading_of(text)


def test_rows_and_series_that_are_left_out_are_reported(reading_of):
    rows = [f"a,{year},1" for year in range(2000, 2004)]
    reading = reading_of("\n".join(["id,year,y", "a,1999,", ",2001,8", "a,,9", "b,2001,", *rows]))
    assert series_in(reading) == {"a": ("2000-01-01", [1] * 4)}
    assert [found.examples[0] for found in reading.findings] == [
        {"row": "row 4", "date": "''"},
        {"row": "row 3"},
    ]
    assert "1 series without any value: 'b'" in reading.summary["skipped"]


def test_many_rows_without_an_id_block(reading_of):
    reading = reading_of(
        "store,year,y\na,2001,1\n,2002,2\n,2003,3\nb,2001,1\n,2002,2", id=["store"]
    )
    assert finding(reading, "unreadable_values").count == 3


def test_a_tier_column(reading_of):
    text = "id,year,y,abc\na,2020,1,A\na,2021,2,\nb,2021,3,C"
    assert list(reading_of(text, id=["id"], tier_column="abc").panel.given_tiers) == ["A", "C"]
    with pytest.raises(InputError, match="no tier for 'b'"):
        reading_of(text.removesuffix("C"), id=["id"], tier_column="abc")
