"""Users' own expectations."""

from dataclasses import replace

import numpy as np
import pytest
from tests.quality.panels import failures, panel_of, results_of, sales

from truecast.core.errors import InputError
from truecast.quality import alerts_from

BETWEEN = {"type": "expect_column_values_to_be_between"}
NOT_NEGATIVE = {**BETWEEN, "column": "y", "min_value": 0}


def test_an_expectation_on_observations_shows_rows_blocks_and_alerts_once():
    y = sales()
    y[2, 13] = -1
    own = {**NOT_NEGATIVE, "name": "not_negative", "blocking": True}
    results = results_of(panel_of(y), expectations=[own])
    stopping = [result for result in results if result.stops_run]
    assert [result.name for result in stopping] == ["own_blocking_expectations", "not_negative"]
    assert stopping[1].examples == [{"unique_id": "s2", "ds": "2011-02-01", "y": "-1"}]
    assert "1 of 216 observations" in stopping[1].message
    assert [alert.name for alert in alerts_from(results)] == ["not_negative"]


def test_each_expectation_gets_its_own_verdict():
    y = sales()
    panel = replace(panel_of([y[0], y[1], y[2, :20]]), keys={"shop": np.array(["a", "b", "c"])})
    expectations = [
        {**BETWEEN, "table": "series", "column": "length", "min_value": 24},
        NOT_NEGATIVE,
        {"type": "expect_column_mean_to_be_between", "column": "y", "max_value": 1},
        {"type": "expect_column_values_to_be_in_set", "column": "shop", "value_set": ["a", "b"]},
        {"type": "expect_column_values_to_match_regex", "column": "unique_id", "regex": r"^s\d$"},
        {**NOT_NEGATIVE, "blocking": True},
        {**BETWEEN, "column": "ds", "min_value": "2010-02-01"},
    ]
    found = failures(panel, expectations=expectations)
    assert {name: result.failures for name, result in found.items()} == {
        "own_expectations": 4,
        "expectation_1": 1,
        "expectation_3": 1,
        "expectation_4": 20,
        "expectation_7": 3,
    }
    assert found["expectation_1"].examples == [{"unique_id": "s2", "length": "20"}]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"type": "expect_miracles"}, "expect_miracles"),
        ({"column": "y"}, "type: Field required"),
        ({**NOT_NEGATIVE, "colour": "red"}, "colour"),
        ({**NOT_NEGATIVE, "column": "sales"}, "unique_id, ds, y"),
        ({**NOT_NEGATIVE, "table": "rows"}, "'observations' or 'series'"),
        ({**NOT_NEGATIVE, "name": "gaps"}, "gaps is taken"),
    ],
)
def test_a_mistyped_expectation_is_refused_with_its_cause(entry, cause):
    with pytest.raises(InputError, match=cause):
        results_of(panel_of(sales(1)), expectations=[entry])
