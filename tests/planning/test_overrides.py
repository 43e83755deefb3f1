"""A planner's file, as it is really typed and saved."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from truecast.core.errors import InputError
from truecast.core.settings import Settings
from truecast.engine.plan import BacktestPlan
from truecast.ingest import read_frame
from truecast.planning.overrides import Overrides

DAYS = pd.date_range("2024-01-01", "2024-03-05")
AHEAD, MEANS = DAYS[-7:], {"007/tea": 10.0, "007/Jam": 30.0, "12/tea": 0.0}  # from 28 February


@pytest.fixture(scope="module")
def applied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forecasts")
    rows = pd.DataFrame([(i, day, x) for i, x in MEANS.items() for day in DAYS])
    rows.columns = ["unique_id", "ds", "mean"]
    rows[rows.ds.isin(AHEAD)].assign(q025=0.0).to_parquet(folder / "all.parquet")
    keys = rows.unique_id.str.split("/", expand=True).set_axis(["store", "item"], axis=1)
    sales = keys.assign(region="North", ds=rows.ds, y=rows["mean"])[~rows.ds.isin(AHEAD)]
    settings = Settings.of(
        {"file": "f", "horizon": 7, "id": ["store", "item"], "total_by": "region"}
    )
    panel = read_frame(sales, settings).panel

    def apply(path):
        overrides = Overrides.read(str(path), panel, BacktestPlan.of(panel, settings))
        return overrides.applied(folder).to_pandas()

    return apply


@pytest.fixture
def typed(applied, tmp_path):
    def apply(text):
        (tmp_path / "o.csv").write_text(text.replace("|", "\n") + "\n")
        return applied(tmp_path / "o.csv")

    return apply


@pytest.mark.parametrize(
    ("text", "finals"),
    [
        ("store,item,date,value|007,tea,2024-02-28,500", [500]),
        ("Store;Item;Date;Value|7;JAM;28.02.2024;-2,5", [27.5]),
        ("Overrides for March||unique_id,ds,value|007/tea,2024-03-01,+10%|,,", [11]),
        ("unique_id,date,value|007/tea,2024-02-28,-20", [0]),
        ("unique_id,date,value|007/tea,2024-02-28,=-20", [-20]),
        ("unique_id,date,change|007/tea,2024-02-28,20", [30]),
        ("unique_id,date,value|007/tea,2024-02-28..2024-02-29,+1", [11] * 2),
        ("unique_id,date,value|007/tea,Mar 2024,10%", [11] * 5),
        ("unique_id,start date,end date,value|007/tea,2024-03-04,2024-12-31,0", [0] * 2),
        ("store,date,value|007,2024-02-28,80", [60, 20]),
        ("group,date,value|north,2024-02-28,+4", [33, 11, 0]),
        ("store,date,value|12,2024-02-28,6", [6]),
        ("store,item,date,value|all,,2024-02-28,-50%|007,tea,2024-02-28,+1", [15, 6, 0]),
        ("unique_id,cutoff,ds,q50,value|007/tea,2024-02-27,2024-02-28,9,1", [1]),
    ],
)
def test_each_way_to_write_one(typed, text, finals):
    assert typed(text).final.tolist() == pytest.approx(finals)


def test_overrides_of_one_forecast_are_credited_together(typed):
    rows = typed("store,date,value,Why,Planner|12,2024-02-28,1,Fair,Ana|12,2024-02-28,+1,Fair,Ben")
    assert rows[["final", "reason", "author"]].to_numpy().tolist() == [[2, "Fair", "Ana; Ben"]]


def test_a_workbook_is_read_as_its_formats_show_it(applied, tmp_path):
    book = Workbook()
    book.active.append(["store", "item", "date", "value"])
    for day, (value, form) in enumerate([(0.1, "0%"), (0.1, "General"), (5, "+0;-0")], start=1):
        book.active.append([7, "tea", datetime(2024, 3, day), value])
        book.active.cell(day + 1, 4).number_format = form
    book.save(tmp_path / "o.xlsx")
    assert np.allclose(applied(tmp_path / "o.xlsx").final, [11, 0.1, 15])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            "store,date,value|007,2024-02-28,1|8,2024-02-28,1",
            "No series has '8' as its store, in row 3",
        ),
        ("store,item,date,value|12,Jam,2024-02-28,1", "Row 2 matches no series"),
        ("store,date,value|12,2024-02-27,1", "Row 2 has no date in the forecast"),
        ("store,date,value|12,2024-02-28,1|12,soon,1", "'soon' in row 3 is not a date"),
        ("store,from,to,value|12,2024-03-02,2024-03-01,1", "Row 2 ends before it starts"),
        ("store,date,value|12,2024-02-28,1|12,2024-02-28,lots", "'lots' in row 3 is not a number"),
        ("store,date,value|12,2024-02-28,1|12,2024-02-29,", "Row 3 has no value"),
        ("store,date,value|12,2024-02-28,1|,2024-02-28,1", "Row 3 names no series"),
        ("store,aisle,date,value|007,drinks,2024-02-28,1", "its column 'aisle' is not one"),
        ("store,date,units|12,2024-02-28,1", "holds the override"),
        ("store,date,from,value|12,2024-02-28,2024-03-01,1", "Row 2 has a date in both"),
        ("store,date,value|12,2024-02-28,1|12,,1", "Row 3 has no date"),
        ("store,value|12,1", "It has no dates"),
    ],
)
def test_a_mistake_is_named_with_its_row(typed, text, complaint):
    with pytest.raises(InputError, match=f"The overrides in o.csv: .*{complaint}"):
        typed(text)
