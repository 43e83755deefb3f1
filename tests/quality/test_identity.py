"""Which deliveries count as the same data set."""

import re

import pandas as pd
import pytest
from tests.pipeline.support import tourism

from truecast.core.settings import ReadSettings
from truecast.ingest import read_frame
from truecast.quality.identity import mismatch

ALL = tourism(series=40)
NAMES = list(ALL.unique_id.unique())
OLD = ALL[ALL.unique_id.isin(NAMES[:20]) & (ALL.ds < "2020")]
ONE = OLD[OLD.unique_id == NAMES[0]]


def compare(new, old=OLD):
    panels = (read_frame(frame, ReadSettings()).panel for frame in (new, old))
    return mismatch(*panels)


@pytest.mark.parametrize(
    "new",
    [
        pytest.param(ALL, id="more series and months"),
        pytest.param(ONE, id="one of the series"),
        pytest.param(ALL[ALL.unique_id.isin(NAMES[12:])], id="much churn"),
        pytest.param(OLD.assign(y=OLD.y * 1000), id="new units"),
        pytest.param(OLD.assign(y=OLD.y.where(OLD.ds >= "2019", 0)), id="mostly turned to zero"),
        pytest.param(ALL[ALL.ds >= "2020"], id="only the new months"),
        pytest.param(OLD.assign(ds=OLD.ds + pd.offsets.MonthEnd(0)), id="month ends"),
    ],
)
def test_a_later_delivery_is_taken(new):
    assert compare(new) is None


@pytest.mark.parametrize(
    ("new", "old", "reason"),
    [
        (ALL[ALL.unique_id.isin(NAMES[20:])], OLD, "0 series in common"),
        (OLD[OLD.ds.dt.month % 3 == 1], OLD, "frequency differs"),
        (OLD.assign(y=OLD.y.to_numpy()[::-1]), OLD, "other histories"),
        (ONE.assign(ds=ONE.ds - pd.DateOffset(years=60)), ONE, "other histories"),
    ],
)
def test_another_data_set_is_refused(new, old, reason):
    assert re.search(f"{reason}.*--warehouse", compare(new, old))
