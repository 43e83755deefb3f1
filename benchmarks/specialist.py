"""Accuracy and cost of models on the end of a file, for counts, pairs and short series.

    python benchmarks/specialist.py FILE NAME ... [--horizon H] [--origins N] [--value COLUMN]
                                                  [--series N] [--shorten]

--shorten cuts every other series to between 4 and 23 values, and scores only those.
"""

import time
from argparse import ArgumentParser, Namespace

import numpy as np
from support import crps
from threadpoolctl import threadpool_limits

from truecast.core.settings import ForecastSettings, ReadSettings
from truecast.engine.plan import BacktestPlan
from truecast.engine.trainer import Trainer
from truecast.ensemble.base_models import BaseModels
from truecast.ensemble.postprocessing import postprocess
from truecast.ingest import read
from truecast.prepare.history import History, prepare_history
from truecast.prepare.profile import naive_errors
from truecast.tables import DECILES, MEDIAN

Trial = tuple[History, np.ndarray]  # with the actuals in rows, NaN for a series that is not scored


def trials_of(arguments: Namespace, settings: ForecastSettings) -> list[Trial]:
    """At cutoffs far enough apart that no date is scored twice."""
    panel = read(arguments.file, ReadSettings(value=arguments.value)).sound_panel()
    panel, horizon, trials = (
        BacktestPlan.of(panel, settings).for_models(panel),
        arguments.horizon,
        [],
    )
    for cutoff in panel.ends.max() - horizon - (horizon + 1) * np.arange(arguments.origins):
        rows = panel.observed_at(cutoff)
        if not len(rows := rows[np.argsort(panel.hashes[rows])[: arguments.series]]):
            continue
        starts, actuals = panel.starts[rows], panel.after(rows, cutoff, horizon)
        if arguments.shorten:
            late = cutoff - np.random.default_rng(0).integers(3, 23, len(rows[::2]))
            starts[::2], actuals[1::2] = np.maximum(starts[::2], late), np.nan
        known = panel.between(rows, starts, cutoff)
        trials.append((prepare_history(known, np.arange(len(rows)), None, settings), actuals))
    return trials


def quantiles_of(name: str, history: History, settings: ForecastSettings) -> tuple[np.ndarray, int]:
    if name.startswith("ensemble"):  # the published forecast, perhaps with more members
        settings = settings.model_copy(update={"models": name.split(",")})
        published, *_ = (
            Trainer(history.panel, settings).ensemble(history.panel.ends[0]).predict(history)
        )
        return published.quantiles, sum(len(each.failures) for each in published.members.values())
    forecast = BaseModels.fit({name: history}, settings, {}).predict(name, history)
    return postprocess(forecast, history, name).quantiles, len(forecast.failures)


def measure(name: str, trials: list[Trial], settings: ForecastSettings) -> str:
    quantiles_of(name, trials[0][0].take(np.arange(2)), settings)  # imports and compiles
    began, errors, scales, fallbacks = time.process_time(), [], [], 0
    for history, actuals in trials:
        quantiles, failed = quantiles_of(name, history, settings)
        errors.append(actuals[..., None] - quantiles)
        scales.append(naive_errors(history.panel.y, history.season)[0])
        fallbacks += failed
    seconds, scale = time.process_time() - began, np.concatenate(scales)
    scaled = np.concatenate(errors) / scale[:, None, None]
    scaled = scaled[np.isfinite(scaled[..., MEDIAN])]
    losses = crps(scaled[:, DECILES])
    covered = (scaled[:, DECILES][:, 0] >= 0) & (scaled[:, DECILES][:, -1] <= 0)
    return (
        f"| `{name}` | {np.abs(scaled[:, MEDIAN]).mean():.3f} | {losses.mean():.3f} "
        f"| {covered.mean():.0%} | {fallbacks} | {1000 * seconds / len(scale):.2g} |"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--horizon", type=int, default=12)
    parser.add_argument("--origins", type=int, default=1)
    parser.add_argument("--value", action="append", default=[])
    parser.add_argument("--series", type=int)
    parser.add_argument("--shorten", action="store_true")
    arguments = parser.parse_args()
    models = list(dict.fromkeys(",".join(arguments.names).split(",")))
    settings = ForecastSettings(horizon=arguments.horizon, models=models)
    trials = trials_of(arguments, settings)
    print("| model | MASE | CRPS | 80% coverage | fallbacks | CPU ms |\n|---|--:|--:|--:|--:|--:|")
    with threadpool_limits(1):
        for name in arguments.names:
            print(measure(name, trials, settings), flush=True)


if __name__ == "__main__":
    main()
