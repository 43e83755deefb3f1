"""`truecast.forecast` and `truecast.run`: one call for a forecast, and one for the whole job."""

import os
import uuid
import warnings
from threading import Lock
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from truecast.core.files import replacing
from truecast.core.settings import Settings
from truecast.engine.forecaster import Forecaster
from truecast.engine.frames import refuse
from truecast.ingest.sources.typed import table_of
from truecast.quality.alerting.digests import digest
from truecast.results import RunResults
from truecast.runner.head_start import head_start
from truecast.runner.inputs import require_source
from truecast.runner.replay import replay_in_words
from truecast.warehouse.folder import Warehouse

_ONE_RUN = Lock()  # dbt keeps its state in globals


def forecast(frame: Any, horizon: int | None = None, **settings: Any) -> pd.DataFrame:
    """The rows that `truecast run` would put in `forecasts`, for the series in `frame`.

    Keywords are reading and forecasting settings, such as `value="sales"` or `id=["a", "b"]`.
    """
    refuse(settings, {"compare", "compare_intervals"})
    return Forecaster(horizon, **settings).fit(frame).predict()


def run(source: Any, **settings: Any) -> RunResults:
    """Check, forecast, backtest and publish a frame, or a file, folder, glob or URL.

    Keywords are the settings of `truecast run`, such as `warehouse="w"` or `horizon=12`.
    """
    is_path, run_id = isinstance(source, str | os.PathLike), str(uuid.uuid4())
    chosen = Settings.of({**settings, "file": source if is_path else "frame"})
    warehouse, notes = Warehouse(chosen.warehouse), []
    if is_path:
        require_source(chosen.file)  # a mistyped name should not leave a warehouse behind
    else:  # as a file, so that the UI and the schedule can repeat the run
        table, file = table_of(source), warehouse.inputs / run_id / "frame.parquet"
        warehouse.create()
        with replacing(file) as draft:
            pq.write_table(table, draft)
        chosen = chosen.model_copy(update={"file": str(file)})
    with _ONE_RUN, head_start():
        from truecast.orchestration.execute import execute  # Dagster takes seconds to import

        execute(chosen, run_id, lambda text, is_warning: notes.extend([text] * is_warning))
    shown = warehouse.record.run(run_id)
    if shown and shown.status == "replayed":
        notes.append(replay_in_words(shown))
        shown = warehouse.record.last_success
    assert shown
    results = RunResults(warehouse, shown.run_id)
    alerts = digest(warehouse.record.read("alerts", run_id))
    for note in filter(None, [*notes, *results.fallback_notes(), alerts]):
        warnings.warn(note, stacklevel=2)
    return results
