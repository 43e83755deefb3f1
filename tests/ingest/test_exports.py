"""Files as statistical offices, scripts and archives write them."""

import gzip
import json
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from tests.ingest.support import series_in, values_in

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.ingest import read

WIDE = "Region,2020,2021,2022,2023\nNorth,1,2,3,4\nSouth,5,6,7,8\n"
REGIONS = {"North": [1, 2, 3, 4], "South": [5, 6, 7, 8]}


def read_file(path, **settings):
    return read(str(path), ReadSettings(**settings))


@pytest.mark.parametrize(
    "notes",
    [
        "\nFootnotes:\n" + "".join(f'{n},"Note {n}, on the table."\n' for n in range(1, 30)),
        ",,,,\nSymbols,,,,\n:,not available,,,\ne,estimated,,,\n",
        "Source:,the statistical office\n,See the website,for more\n",
        ",,,,\nCode,Licence,Name,Definition,Source\nGDP,CC BY,Product,All that is made,Us\n",
    ],
)
def test_notes_under_a_wide_table_are_skipped(reading_of, notes):
    assert values_in(reading_of("Prices\n\n" + WIDE + notes)) == REGIONS


def test_years_beside_quarters_or_among_months_are_left_out(reading_of):
    wide = "geo,2019,2020,2021,2022,2022 Q1,2022 Q2,2022 Q3,2022 Q4\nA,1,2,3,4,5,6,7,8\n"
    assert series_in(reading_of(wide)) == {"A": ("2022-01-01", [5, 6, 7, 8])}
    long = "".join(f"{year},M{n:02},{n}\n" for year in (2020, 2021) for n in range(1, 14))
    assert values_in(reading_of("year,period,y\n" + long)) == {"y": [*range(1, 13)] * 2}


def test_a_last_series_that_cannot_be_read_is_not_a_note(reading_of):
    with pytest.raises(InputError, match="not a number"):
        reading_of(WIDE + "West,one,two,three,four\n").sound_panel()


@pytest.mark.parametrize("mark", [": @C", ": c", ":|C", ".. (u)", "n/a*"])
def test_a_missing_mark_with_a_flag_is_missing(reading_of, mark):
    text = WIDE.replace(",2,3,", f",{mark},3 e@C,")
    assert values_in(reading_of(text))["North"] == [1, None, 3, 4]


@pytest.mark.parametrize("freq", ["h", "D", "W", "M", "Q-MAR", "Y"])
def test_pandas_periods_keep_their_dates(tmp_path, freq):
    periods = pd.period_range("2001-01-01", periods=20, freq=freq)
    pd.DataFrame({"ds": periods, "y": 1.0}).to_parquet(tmp_path / "a.parquet")
    panel = read_file(tmp_path / "a.parquet").sound_panel()
    assert list(panel.calendar.dates(panel.periods)) == list(periods.to_timestamp())


def test_so_they_do_in_a_process_that_has_not_met_them_and_as_text(tmp_path):
    weeks = pd.DataFrame({"ds": pd.period_range("2010-01-04", periods=20, freq="W"), "y": 1.0})
    weeks.to_parquet(tmp_path / "a.parquet")
    weeks.to_csv(tmp_path / "a.csv", index=False)
    command = [sys.executable, "-c", "from truecast.cli.main import main; main()", "inspect"]
    assert b"2010-01-04 to 2010-05-17" in subprocess.check_output(
        [*command, tmp_path / "a.parquet"]
    )
    assert series_in(read_file(tmp_path / "a.csv")) == {"y": ("2010-01-04", [1] * 20)}


def test_tsf(reading_of):
    top = "# Monthly\n@relation r\n@attribute series_name string\n"
    dated = "@attribute start_timestamp date\n@frequency monthly\n@data\n"
    lines = "T1:1990-11-01 00-00-00:1,?,3,4\nT2:1991-01-01 00-00-00:5,6\n"
    expected = {"T1": ("1990-11-01", [1, None, 3, 4]), "T2": ("1991-01-01", [5, 6])}
    assert series_in(reading_of(top + dated + lines, "a.tsf")) == expected
    undated = reading_of(top + "@data\nT1:7,8,9,10\n", "b.tsf")
    assert (undated.summary["span"], values_in(undated)) == ("1 to 4", {"T1": [7, 8, 9, 10]})


def test_formulas_without_results_are_refused_unless_they_are_totals(tmp_path):
    book = openpyxl.Workbook()
    for row in [["year", "sales"], *([2000 + n, n] for n in range(9)), ["Total", "=SUM(B2:B10)"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert values_in(read_file(tmp_path / "a.xlsx")) == {"sales": list(range(9))}
    book.active["B10"] = "=B9+1"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"cell B10 .* save it"):
        read_file(tmp_path / "a.xlsx")


def test_json_lines_keep_a_late_key_and_their_own_columns(tmp_path):
    (folder := tmp_path / "store=5").mkdir()
    hours = pd.date_range("2020", periods=30_000, freq="h").astype(str)
    rows = [{"store": "north", "ds": hour, "sales": 1} for hour in hours]
    rows[-1]["returns"] = 3
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for source in folder / "a.jsonl", tmp_path:
        values = values_in(read_file(source, id=["store"], value=["sales", "returns"]))
        assert values == {"north/returns": [3], "north/sales": [1] * 30_000}


def test_endless_blank_lines_are_refused(tmp_path):
    text = b"ds,y\n2024-01-01,1\n2024-01-02,2\n" + b"\n" * 20_000_000
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(text))
    with pytest.raises(InputError, match="blank rows"):
        read_file(tmp_path / "a.csv.gz")
