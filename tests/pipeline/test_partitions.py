"""Partitioned Parquet that is read and checked in parts gives what it gives when read whole."""

import numpy as np
import pandas as pd
import pytest

from truecast import ingest, quality
from truecast.core.errors import InputError
from truecast.core.settings import Settings
from truecast.engine.fingerprint import fingerprint
from truecast.ingest import limits
from truecast.ingest import partitions as grouping
from truecast.runner import partitions
from truecast.warehouse.store import save_panel

DATES = pd.date_range("2018-01-01", periods=64, freq="MS")
END = DATES[59]


@pytest.fixture(autouse=True)
def small_partitions(monkeypatch):
    monkeypatch.setattr(grouping, "FEWEST_ROWS", 800)


def keywords(months=60):
    """120 series with a few gaps. Each of four buckets has every fourth."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"number": np.arange(120).repeat(64), "ds": np.tile(DATES, 120)})
    rows["y"] = (100 + rows.number) * random.lognormal(0, 0.05, len(rows))
    rows["keyword"], rows["bucket"] = "k" + rows.number.astype(str), rows.number % 4
    is_kept = (random.random(len(rows)) > 0.01) | (rows.ds >= END)
    return rows[is_kept & rows.ds.isin(DATES[:months])]


def sparse():
    rows = keywords()
    rows["y"] = np.random.default_rng(1).poisson(0.8, len(rows))
    return rows[rows.y > 0]


def planned():
    """With prices ahead, a size that some lack, and two new items."""
    rows = keywords(64)
    rows = rows[(rows.number < 118) | (rows.ds > END)]
    sizes = (rows.number**2).where(rows.number % 7 > 0)
    return rows.assign(y=rows.y.where(rows.ds <= END), price=rows.y.round(), size=sizes)


def untidy():
    rows = keywords()
    rows.loc[rows.ds == DATES[5], "y"] = np.nan
    rows.loc[rows.number.isin([4, 5]), "y"] = np.nan
    return pd.concat([rows, rows[rows.ds == DATES[9]][:8]])


def both_readings(folder, rows, by="bucket", **given):
    options = {"partition_cols": [by], "max_rows_per_file": 700, "row_group_size": 700}
    rows.drop(columns="number").to_parquet(folder / "data", index=False, **options)
    settings = Settings.of({"file": str(folder / "data"), "value": ["y"], **given})
    found = grouping.partitions_of(settings.file)
    apart = partitions.read(found, settings, folder / "parts", map)
    return apart, ingest.read(settings.file, settings), settings


@pytest.mark.parametrize(
    ("make", "given"),
    [
        (keywords, {}),
        (sparse, {}),
        (untidy, {}),
        (planned, {"known": ["price"], "static": ["size"], "holidays": ["US"], "horizon": 4}),
        (keywords, {"as_of": "2021-06-30", "freq": "QS", "combine": "sum"}),
    ],
)
def test_reading_apart_gives_the_same_panel_and_counts(tmp_path, make, given):
    apart, whole, settings = both_readings(tmp_path, make(), **given)

    assert list(apart.panel.ids) == list(whole.panel.ids)
    assert fingerprint(apart.panel, settings) == fingerprint(whole.panel, settings)
    assert apart.summary["partitions"].endswith("read apart")
    for topic, text in whole.summary.items():  # an example is from the first partition with one
        assert apart.summary[topic].split(":")[0] == text.split(":")[0]
    assert [x.message for x in apart.findings] == [x.message for x in whole.findings]


@pytest.mark.parametrize(
    ("make", "by", "reason"),
    [
        (lambda: keywords().assign(part=lambda x: x.ds.dt.year), "part", "is in several files"),
        (lambda: keywords().assign(keyword=lambda x: x.number // 4), "bucket", "in several files"),
        (
            lambda: pd.concat([sparse().query("bucket < 3"), keywords().query("bucket == 3")]),
            "bucket",
            "what a date without a row means",
        ),
        (lambda: sparse().query("bucket < 3 or ds < @END"), "bucket", "their last dates"),
    ],
)
def test_partitions_that_depend_on_each_other_are_read_together(tmp_path, make, by, reason):
    apart, whole, settings = both_readings(tmp_path, make(), by)

    assert reason in apart.summary["partitions"]
    assert fingerprint(apart.panel, settings) == fingerprint(whole.panel, settings)


def test_too_much_to_read_together_is_refused_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5000)
    with pytest.raises(InputError, match=r"limit is 5,000.*'k0' is in several files"):
        both_readings(tmp_path, keywords().assign(part=lambda x: x.ds.dt.year), "part")


@pytest.mark.parametrize("gone", [3, 60])
def test_checks_in_parts_find_the_same_faults(tmp_path, gone):
    (tmp_path / "before").mkdir()
    _, before, _ = both_readings(tmp_path / "before", keywords())
    save_panel(before.panel, tmp_path / "before.arrow")
    rows = keywords(62).query("number >= @gone").copy()
    rows.loc[rows.number.between(70, 80) & (rows.ds == DATES[30]), "y"] *= 100
    rows.loc[rows.number.between(90, 95), "y"] *= 1000
    rows.loc[rows.ds == DATES[61], "y"] /= 20
    apart, whole, settings = both_readings(tmp_path, rows)

    division = partitions.division(apart, tmp_path / "before.arrow", map)
    found = quality.check(apart, before.panel, settings, division=division)

    assert len(division.loaders) > 1
    assert found == quality.check(whole, before.panel, settings)
    faults = {"outliers", "level_shift", "total_shift", "vanished_series", "unit_change"}
    assert {x.name for x in found if x.failed} >= ({"lost_values"} if gone > 3 else faults)
