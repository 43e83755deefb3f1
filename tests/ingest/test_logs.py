"""Till logs: every row counts, and no receipt number is taken for the value."""

import numpy as np
import pandas as pd
import pytest
from tests.ingest.support import finding, reading_from, values_in

from truecast.core.errors import InputError

PRICES = {"pie": 3.75, "roll": 1.25, "tea": 2.5}


@pytest.fixture(scope="module")
def till():
    rng = np.random.default_rng(0)
    receipts = np.sort(rng.integers(0, 400, 900))
    moments = np.sort(rng.integers(0, 30 * 86_400, 400))
    log = pd.DataFrame(
        {
            "time": pd.Timestamp("2024-03-01") + pd.to_timedelta(moments[receipts], "s"),
            "receipt": pd.factorize(receipts)[0] + 5001,
            "item": rng.choice(list(PRICES), 900),
        }
    )
    return log.assign(price=log.item.map(PRICES))


def totals(reading):
    return {name: sum(values) for name, values in values_in(reading).items()}


def test_rows_are_counted_but_blank_ones_are_not(till, reading_of):
    text = till.to_csv(index=False).replace("\n", "\n\n")
    assert totals(reading_of(text, freq="D", combine="count")) == till.item.value_counts().to_dict()
    with pytest.raises(InputError, match="takes no --value"):
        reading_of(text, freq="D", combine="count", value=["price"])


@pytest.mark.parametrize("name", ["Transaction", "Order No", "Kvitto"])
def test_a_receipt_number_is_never_the_value(till, name):
    log = till.rename(columns={"receipt": name})
    settings = {"freq": "D", "combine": "sum", "id": ["item"]}
    assert totals(reading_from(log, **settings)) == till.groupby("item").price.sum().to_dict()
    with pytest.raises(InputError, match="--combine count"):
        reading_from(log.drop(columns="price"), **settings)


@pytest.mark.parametrize("order", [["time"], ["item", "time"]])
@pytest.mark.parametrize("resolution", ["s", "D"])
def test_identical_sales_all_count(till, resolution, order):
    log = till.assign(time=till.time.dt.floor(resolution)).drop(columns="receipt")
    reading = reading_from(log.sort_values(order), freq="D", combine="sum")
    assert totals(reading) == till.groupby("item").price.sum().to_dict()


@pytest.mark.parametrize(
    "rows", [np.r_[:300, 200:480], np.arange(480).repeat(2)], ids=["overlap", "doubled"]
)
def test_copies_in_a_feed_count_once(rows):
    feed = pd.DataFrame({"ds": pd.date_range("2024", periods=480, freq="h"), "kwh": 0.5})
    reading = reading_from(feed.iloc[rows], freq="D", combine="sum")
    assert values_in(reading) == {"kwh": [12] * 20}
    assert finding(reading, "repeated_rows").count == len(rows) - 480
