"""Run Great Expectations on a DataFrame, in memory and silently."""

from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationValidationResult
from great_expectations.data_context.types import base as config
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.registry import get_expectation_impl

from truecast.core.errors import InputError
from truecast.quality.records import EXAMPLES

Spec = dict[str, Any]  # an expectation's `type`, and its arguments


@dataclass(frozen=True)
class Outcome:
    passed: bool
    failures: int
    rows: list[int]  # the positions of unexpected rows
    observed: object  # for an expectation on a whole column or table


def validate(frame: pd.DataFrame, specs: dict[str, Spec], every_row: bool) -> dict[str, Outcome]:
    """Each named expectation's outcome, with `every_row` that broke it or only the first few."""
    context = gx.get_context(
        mode="ephemeral",
        project_config=config.DataContextConfig(
            store_backend_defaults=config.InMemoryStoreBackendDefaults(),
            analytics_enabled=False,
            progress_bars=config.ProgressBarsConfig(globally=False),
        ),
    )
    asset = context.data_sources.add_pandas("truecast").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    expectations = [_expectation(name, spec, frame) for name, spec in specs.items()]
    suite = gx.ExpectationSuite("quality", expectations)
    detail = "COMPLETE" if every_row else "SUMMARY"
    report = batch.validate(
        suite, result_format={"result_format": detail, "partial_unexpected_count": EXAMPLES}
    )
    # Results come back in another order, so each carries its name.
    return {_name_of(result): _outcome(result, frame) for result in report.results}


def _expectation(name: str, spec: Spec, frame: pd.DataFrame) -> Expectation:
    arguments = {key: value for key, value in spec.items() if key != "type"}
    try:
        arguments |= _date_bounds(spec, frame) | {"meta": {"name": name}}
        return get_expectation_impl(str(spec.get("type")))(**arguments)
    except (gx.exceptions.GreatExpectationsError, ValueError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"The expectation {name} is not valid: {cause}") from error


def _date_bounds(spec: Spec, frame: pd.DataFrame) -> Spec:
    """Bounds on a column of dates, as the zoned timestamps that pandas will compare."""
    column = frame.get(spec.get("column"))
    if not pd.api.types.is_datetime64_any_dtype(column):
        return {}
    bounds = spec.keys() & {"min_value", "max_value"}
    return {
        key: pd.Timestamp(str(spec[key]), tz=column.dt.tz).to_pydatetime(False) for key in bounds
    }


def _name_of(result: ExpectationValidationResult) -> str:
    assert result.expectation_config is not None
    return result.expectation_config.meta["name"]


def _outcome(result: ExpectationValidationResult, frame: pd.DataFrame) -> Outcome:
    info = result.exception_info or {}
    # One report for the expectation, or one for each metric that could not be computed.
    for report in [info] if "raised_exception" in info else info.values():
        if report["raised_exception"]:
            raise InputError(
                f"The expectation {_name_of(result)} cannot be evaluated: "
                f"{report['exception_message']} Its table has {', '.join(frame.columns)}."
            )
    found = result.result
    rows = found.get("unexpected_index_list") or found.get("partial_unexpected_index_list") or []
    failures = found.get("unexpected_count", int(not result.success))
    return Outcome(bool(result.success), failures, rows, found.get("observed_value"))
