"""Another plan for the published run, from the model and the results in its store."""

from pathlib import Path
from typing import Any

from truecast.core.columns import read_shards
from truecast.core.errors import InputError
from truecast.core.files import load_pickle
from truecast.core.places import taken_in
from truecast.engine.fingerprint import source_digest
from truecast.engine.rows import unreconciled
from truecast.planning.files import prefixed
from truecast.planning.whatif import KEYS, NUMBERS, WhatIf
from truecast.warehouse.folder import FORECASTER, Warehouse
from truecast.warehouse.store import load_panel


def what_if(warehouse: Warehouse, given: Any) -> WhatIf:
    """It writes nothing."""
    if not warehouse.exists or not (run := warehouse.record.last_success):
        raise InputError(
            f"Nothing is published in {warehouse.root}. Start with `truecast run FILE`, "
            "or name another folder with --warehouse."
        )
    results = warehouse.results(run)
    forecaster = load_pickle(results.with_name(FORECASTER))
    if forecaster is None or forecaster.code != source_digest():
        raise InputError(
            "The published run's model is gone from the store, or is of another version of "
            "truecast. Repeat the run first."
        )
    published = before = read_shards(results / "forecasts", KEYS + NUMBERS)
    if forecaster.plan.settings.total_by:
        before = read_shards(results / unreconciled(forecaster.plan.end), KEYS + NUMBERS)
    panel = load_panel(warehouse.panel(str(run.fingerprint)))
    name = f" in {Path(taken_in(str(given))).name}" if isinstance(given, str | Path) else ""
    with prefixed(f"The plan{name}:"):
        return WhatIf.of(given, panel, forecaster, published, before)
