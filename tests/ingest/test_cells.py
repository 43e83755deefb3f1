import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from babel.numbers import format_currency, format_decimal
from tests.ingest.support import finding, series_in, values_in

from truecast.core.errors import InputError
from truecast.ingest.cells.dates import read_dates
from truecast.ingest.cells.numbers import NumberFormat, decimal_mark


def table(cells, delimiter=","):
    rows = [f'{2000 + n}{delimiter}"{cell}"' for n, cell in enumerate(cells)]
    return "\n".join([f"year{delimiter}y", *rows])


def test_numbers_as_people_write_them():
    written = {
        "$1,234.50": 1234.5,
        "-$5": -5,
        "($1,200)": -1200,
        "12-": -12,
        "−7": -7,
        "12.5%": 12.5,
        "<1": 0.5,
        "3.4K": 3400,
        "1e3": 1000,
        "1 234 567 890": 1234567890,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "１２": 12,  # noqa: RUF001
        "81.5 p": 81.5,
        "EUR 9": 9,
        **dict.fromkeys(["", "-", ".", "..", "NA", "#N/A", "null", ":", "-999.0", "tbc"], np.nan),
        **dict.fromkeys(["about 5", "1,5", "1.2.3", "#DIV/0!", "inf", "5-6", "0x10"], np.inf),
    }
    numbers = NumberFormat(missing=["-999", "tbc"]).read(pa.array(written))
    np.testing.assert_array_equal(numbers, list(written.values()))


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "sv_SE", "pt_BR"])
def test_numbers_come_back_from_any_locale(locale):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=50) * 10.0 ** rng.integers(0, 9, 50)).round(2)
    for text in (
        pa.array([format_decimal(n, locale=locale) for n in numbers]),
        pa.array([format_currency(n, "EUR", locale=locale) for n in numbers]),
    ):
        form = NumberFormat(decimal_mark(text, text, ""))
        np.testing.assert_array_equal(form.read(text), numbers)


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["2,130", "4,070"], ",", [2130, 4070]),
        (["2.130", "4.070"], ",", [2.13, 4.07]),
        (["987", "1.024"], ";", [987, 1024]),
        (["987", "1,024"], "\t", [987, 1024]),
        (["0,125", "1,250"], ";", [0.125, 1.25]),
        (["1.024", "1.024.000"], ",", [1024, 1024000]),
    ],
)
def test_three_digits_after_a_mark(reading_of, cells, delimiter, expected):
    assert values_in(reading_of(table(cells, delimiter))) == {"y": expected}


def test_a_mark_that_could_be_either_needs_a_choice(reading_of):
    text = table(["1.234", "2.345"], ";")
    with pytest.raises(InputError, match=r"'1\.234'.*--decimal"):
        reading_of(text)
    assert values_in(reading_of(text, decimal="comma")) == {"y": [1234, 2345]}


def test_an_unreadable_value_blocks_and_is_quoted(reading_of):
    reading = reading_of(table(["1", "approx 2", "3"]))
    example = {"row": "row 3", "column": "'y'", "value": "'approx 2'"}
    assert finding(reading, "unreadable_values").examples == [example]
    with pytest.raises(InputError, match="--missing"):
        reading.sound_panel()


@pytest.mark.parametrize(
    "form",
    [
        "%y-%m-%d",
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%Y/%m/%d", "%Y%m%d"),
        *("%d %b %Y", "%B %d, %Y", "%a, %d-%b-%y", "%Y年%m月%d日"),
        *("%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M:%S.%f"),
    ],
)
def test_dates_come_back_from_any_format(form):
    dates = pd.date_range("2022-12-20", periods=300, freq="36h" if "%M" in form else "D")
    clock = read_dates(pa.array(dates.strftime(form))).clock
    np.testing.assert_array_equal(clock, dates.values)


@pytest.mark.parametrize(
    ("written", "first", "frequency"),
    [
        ("2024-01|2024-02", "2024-01-01", "monthly"),
        ("1998-Jan|1998-Feb", "1998-01-01", "monthly"),
        ("Dec-23|Jan-24", "2023-12-01", "monthly"),
        ("2024M01|2024M02", "2024-01-01", "monthly"),
        ("202412|202501", "2024-12-01", "monthly"),
        ("12/2024|01/2025", "2024-12-01", "monthly"),
        ("März 2024|April 2024|Mai 2024", "2024-03-01", "monthly"),
        ("janv. 2024|févr. 2024", "2024-01-01", "monthly"),
        ("1949|1949.083|1949.167", "1949-01-01", "monthly"),
        ("2024 Q4|2025 Q1", "2024-10-01", "quarterly"),
        ("Q4 '24|Q1 '25", "2024-10-01", "quarterly"),
        ("2024 Q3", "2024-07-01", "quarterly"),
        ("2020-W53|2021-W01", "2020-12-28", "weekly"),
        ("202414|202415|202416", "2024-04-01", "weekly"),
        ("2024-01-07 - 2024-01-13|2024-01-14 - 2024-01-20", "2024-01-07", "weekly"),
        ("1500|1501", "1500-01-01", "yearly"),
        ("2010-11|2011-12|2012-13", "2010-01-01", "yearly"),
        ("2024010100|2024010101", "2024-01-01", "hourly"),
        ("45292|45293", "2024-01-01", "daily"),
        ("1704067200|1704070800", "2024-01-01", "hourly"),
        ("2024-01-01 23:00|2024-01-01 24:00", "2024-01-01 23:00", "hourly"),
        ("01.02.2024|01.03.2024", "2024-02-01", "monthly"),
        ("01/11/2023|01/12/2023|01/01/2024", "2023-11-01", "monthly"),
        ("11/1/2023|12/1/2023|1/1/2024", "2023-11-01", "monthly"),
    ],
)
def test_periods_as_people_write_them(reading_of, written, first, frequency):
    cells = written.split("|")
    reading = reading_of("date,y\n" + "".join(f"{cell},5\n" for cell in cells))
    assert series_in(reading) == {"y": (first, [5] * len(cells))}
    assert reading.summary["frequency"].startswith(frequency)


def test_dates_that_read_either_way_need_a_choice(reading_of):
    text = "date,y\n01/01/2024,1\n01/02/2024,2\n01/03/2024,3"
    with pytest.raises(InputError, match=r"'01/02/2024'.*--date-order"):
        reading_of(text)
    assert reading_of(text, date_order="dmy").panel.calendar.unit == "month"
    assert reading_of(text, date_order="mdy").panel.calendar.unit == "day"


def test_days_without_a_year_are_not_taken_for_months(reading_of):
    with pytest.raises(InputError, match="No dates"):
        reading_of("day,y\nJan-30,1\nJan-31,2\nFeb-01,3\nFeb-02,4\nFeb-03,5")


@pytest.mark.parametrize("slip", ["31/02/2024", "02/14/2024"])
def test_an_impossible_date_blocks(reading_of, slip):
    reading = reading_of(f"date,y\n13/02/2024,1\n{slip},2\n15/02/2024,3\n16/02/2024,3")
    assert f"row 3, date '{slip}'" in finding(reading, "unreadable_values").message
