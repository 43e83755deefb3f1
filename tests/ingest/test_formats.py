import gzip
import json
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tests.ingest.support import finding, series_in, values_in

from truecast.core.errors import InputError
from truecast.core.settings import ReadSettings
from truecast.ingest import limits, read, read_frame, source_files
from truecast.ingest.sources import delimited

ROWS = [
    ["store", "date", "sales"],
    ["Zürich", "2024-01-01", "1200.5"],
    ["Zürich", "2024-02-01", "-3"],
    ["007", "2024-01-01", "10"],
    ["007", "2024-02-01", ""],
    ["007", "2024-03-01", "12"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
HEADER, _, BODY = CLEAN.partition("\n")
EXPECTED = {"007": ("2024-01-01", [10, None, 12]), "Zürich": ("2024-01-01", [1200.5, -3])}
SAVED = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace("1200.5", "1.200,5"),
    "quotes after spaces": "".join(", ".join(f'"{c}"' for c in row) + "\n" for row in ROWS),
    "titles": 'Sales report\n"Jan 1, 2024 - Mar 31,\n2024"\n\n' + CLEAN,
    "comments": "# ----\n# sales, by store\n# 20240101-20240331\n" + CLEAN,
    "metadata": "Report,Sales\nPeriod,2024-01-01,2024-03-31\nRows,5\n" + CLEAN,
    "group names": "Where,When,Figures\n" + CLEAN,
    "units": f"{HEADER}\n,,(EUR)\n{BODY}",
    "total and notes": CLEAN + "Total,,1219.5\n\nSource: the tills, as of 2024\n",
    "trailing separators": f"{HEADER}\n" + BODY.replace("\n", ",\n") + ",,,\n",
    "short row": CLEAN.replace("2024-02-01,\n", "2024-02-01\n"),
    "repeated header": CLEAN.replace("007,2024-01-01", f"{HEADER}\n007,2024-01-01"),
    "no header": BODY,
    "index column": "".join(f"{i - 1 if i else ''},{','.join(r)}\n" for i, r in enumerate(ROWS)),
    "unsorted": HEADER + "\n" + "\n".join(BODY.splitlines()[::-1]),
    "padded and decomposed": CLEAN.replace("Zürich", " Zu\u0308rich\u00a0", 1),
    "markdown": "".join(f"| {' | '.join(r)} |\n" for r in [ROWS[0], ["---"] * 3, *ROWS[1:]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_text_as_people_save_it_reads_like_the_clean_file(reading_of, form):
    reading = reading_of(SAVED[form])
    assert series_in(reading) == EXPECTED
    assert not reading.findings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(reading_of, encoding):
    assert series_in(reading_of(CLEAN, saved_as=encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("°C", "cp1252"), ("Größe", "cp1252"), ("Москва", "cp1251"), ("りんご", "cp932")],
)
def test_one_word_is_enough_to_tell_the_encoding(reading_of, name, encoding):
    assert name in values_in(reading_of(CLEAN.replace("Zürich", name), saved_as=encoding))


def test_an_encoding_can_be_named(reading_of):
    text = CLEAN.replace("Zürich", "Łódź")
    assert "Łódź" in values_in(reading_of(text, saved_as="cp1250", encoding="cp1250"))


def test_gzip_parquet_json_lines_and_workbooks(tmp_path):
    folder = tmp_path / "it's [here]"
    folder.mkdir()
    typed = [[s, date.fromisoformat(d), Decimal(y) if y else None] for s, d, y in ROWS[1:]]
    (folder / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    pq.write_table(pa.table(list(zip(*typed, strict=True)), ROWS[0]), folder / "a.parquet")
    lines = [{"store": s, "date": d, "sales": float(y) if y else "n/a"} for s, d, y in ROWS[1:]]
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    book = openpyxl.Workbook()
    book.active.append(["Notes on the sales of 2024"])
    sheet = book.create_sheet("Data")
    for row in [["Sales"], [], ROWS[0], *typed]:
        sheet.append(row)
    sheet.merge_cells("A6:A8")
    book.save(folder / "a.xlsx")

    files = source_files(str(folder))
    assert len(files) == 4
    for file in files:
        assert series_in(read(str(file), ReadSettings())) == EXPECTED


def test_several_sheets_of_data_need_a_choice(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        for name, y in {"North": [1, 2], "South": [3, 4]}.items():
            pd.DataFrame({"year": [2020, 2021], "y": y}).to_excel(book, sheet_name=name)
    with pytest.raises(InputError, match=r"'North', 'South'.*--sheet"):
        read(str(path), ReadSettings())
    assert values_in(read(str(path), ReadSettings(sheet="south"))) == {"y": [3, 4]}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "1.csv": "date,y\n2024-01,1\n2024-02,2",
                "2.csv": "Y;Date\n2;2024-02\n3;2024-03",
                ".hidden.csv": "nonsense",
            },
            {"y": [1, 2, 3]},
        ),
        (
            {"a.csv": "date,y\n2024-01,1\n2024-02,2", "b.csv": "date,y\n2024-01,3\n2024-02,4"},
            {"a": [1, 2], "b": [3, 4]},
        ),
        (
            {f"store={n}/part.csv": f"date,y\n2024-01,{n}\n2024-02,5" for n in (1, 2)},
            {"1": [1, 5], "2": [2, 5]},
        ),
        (
            {"a.csv": "date,gold\n2024-01,1\n2024-02,2", "b.csv": "date,oil\n2024-01,3\n2024-02,4"},
            {"gold": [1, 2], "oil": [3, 4]},
        ),
    ],
    ids=["exports that overlap", "a file a series", "partitions", "a column a file"],
)
def test_folders(tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for source in (tmp_path, tmp_path / "**" / "*.csv"):
        assert values_in(read(str(source), ReadSettings())) == expected


def test_a_file_of_a_folder_that_lacks_the_value_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    (tmp_path / "b.csv").write_text(CLEAN.replace("sales", "revenue"))
    with pytest.raises(InputError, match=r"b\.csv has no column 'sales'"):
        read(str(tmp_path), ReadSettings(value=["sales"]))


def test_frames_with_dates_in_their_index():
    months = pd.period_range("2024-01", periods=2, freq="M")
    series = pd.Series([1, 2], months, name="sales")
    assert series_in(read_frame(series, ReadSettings())) == {"sales": ("2024-01-01", [1, 2])}
    wide = pd.DataFrame({101: [1, 2], 102: [3, "n/a"]}, months.to_timestamp())
    assert values_in(read_frame(wide, ReadSettings())) == {"101": [1, 2], "102": [3]}


def test_many_batches_keep_ids_and_row_numbers(reading_of, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 600)
    monkeypatch.setattr(delimited, "_SAMPLE_BYTES", 500)
    rows = [f"é{s},{2000 + year},{s * year}" for year in range(8) for s in range(100)]
    rows[300] = "é0,2003"
    expected = {f"é{s}": [s * year for year in range(8)] for s in range(100)}
    expected["é0"][3] = None
    assert values_in(reading_of("\n".join(["id,year,y", *rows]))) == expected
    rows[700] += "?x"
    assert (
        "row 702"
        in finding(reading_of("\n".join(["id,year,y", *rows])), "unreadable_values").message
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", HEADER, "no rows of data"),
        ("a.csv", CLEAN.replace("1200.5", "1,200.5"), "Row 2 .* 4 cells"),
        ("a.csv", "store,sales\na,1\nb,2", "No dates"),
        ("a.csv", "date,remark\n2024-01-01,a\n2024-01-02,b", "holds numbers"),
        ("a.parquet", "PAR1 and no more", "cannot be read"),
        ("a.xlsx", "PK\x03\x04 and no more", "cannot be read"),
        ("a.jsonl", '{"date": ', "cannot be read"),
    ],
)
def test_broken_files_are_refused_with_their_cause(reading_of, name, text, cause):
    with pytest.raises(InputError, match=cause):
        reading_of(text, name)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no file"):
        source_files(str(tmp_path / "*.csv"))


def test_limits(reading_of, monkeypatch):
    minutes = pd.date_range("2000-01-01", periods=50, freq="min")
    dates = minutes.append(minutes + timedelta(days=9000))
    with pytest.raises(InputError, match="spans 12,960,050 periods"):
        read_frame(pd.DataFrame({"ds": dates, "y": np.ones(100)}), ReadSettings())
    monkeypatch.setattr(limits, "MAX_CELLS", 4)
    with pytest.raises(InputError, match="limit is 4"):
        reading_of(CLEAN)
