"""Chronos-2, a pretrained transformer that forecasts series it has never seen."""

from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from chronos import Chronos2Pipeline
from chronos.chronos2.layers import AttentionOutput
from huggingface_hub import constants as hub
from huggingface_hub import hf_hub_download
from scipy.interpolate import make_interp_spline
from scipy.special import ndtri
from transformers.utils.logging import disable_progress_bar

from truecast.core.distribution import NORMAL_QUANTILES
from truecast.core.errors import InputError
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.models.per_series import Series
from truecast.models.regressors.seasonal import standardised
from truecast.prepare.history import History

BATCH_POINTS, MOST_POINTS = 8000, 2048
_LOADING = Lock()


class Chronos(Model):
    """`source` is a name on the Hugging Face hub, or a folder."""

    def __init__(self, source: str = "amazon/chronos-2", covariates: bool = True) -> None:
        self.source, self.covariates = source, covariates

    def predict(self, history: History) -> Forecast:
        history = history.longer or history
        panel = history.panel
        is_alone = not (self.covariates and (panel.known or panel.past))
        with _LOADING:
            pipeline = _pipeline(self.source, is_alone)
        order = np.argsort(history.y.lengths, kind="stable")  # a batch is padded to its longest
        outputs = pipeline.predict(
            [_task(Series.at(history, row), is_alone) for row in order],
            history.horizon,
            batch_size=int(np.clip(BATCH_POINTS / history.y.lengths.mean(), 4, 64)),
            context_length=MOST_POINTS,
        )
        given = np.sort(torch.cat(outputs).numpy()[np.argsort(order)].swapaxes(1, 2))
        # Tails are far straighter against normal scores than against the levels themselves.
        scores = make_interp_spline(ndtri(pipeline.quantiles), given, 1, axis=2, check_finite=False)
        means, sds = np.array([(y.mean(), y.std()) for y in history.y]).T[..., None, None]
        return QuantileForecast(values=means + sds * scores(NORMAL_QUANTILES))


def _task(series: Series, is_alone: bool) -> dict[str, Any]:
    """Standardised here, as single precision would blur a small change in a large value."""
    n = len(series.y)
    known = {} if is_alone else {name: standardised(x, n) for name, x in series.known.items()}
    past = {} if is_alone else {name: standardised(x, n) for name, x in series.past.items()}
    return {
        "target": standardised(series.y, n),
        "past_covariates": past | {name: x[:n] for name, x in known.items()},
        "future_covariates": {name: x[n:] for name, x in known.items()},
    }


@cache
def _pipeline(source: str, is_alone: bool) -> Chronos2Pipeline:
    pipeline = _load(source)
    encoder = pipeline.model.encoder.requires_grad_(False)
    if is_alone:
        for block in encoder.block:
            block.layer[1] = _LoneAttention(block.layer[1])
    cpu = torch.cpu.get_capabilities()
    if torch.cuda.is_available():
        pipeline.model.cuda()
    elif cpu.get("avx512_bf16") or cpu.get("amx_bf16"):
        _halve_products(encoder)
    return pipeline


def _load(source: str) -> Chronos2Pipeline:
    """The hub is asked only for a model that is not yet on disk."""
    hub.HF_HUB_DISABLE_TELEMETRY = True
    disable_progress_bar()
    place = str(Path(source).expanduser())
    try:
        try:
            return Chronos2Pipeline.from_pretrained(_on_disk(place))
        except OSError:
            return Chronos2Pipeline.from_pretrained(place)
    except (OSError, ValueError, AssertionError, AttributeError) as error:
        raise InputError(
            f"chronos cannot load {source!r}. Connect to the Hugging Face hub once, or set "
            "`source` in [model_options.chronos] to a folder that holds a Chronos-2 model."
        ) from error


def _on_disk(place: str) -> str:
    """Given a name, the library asks the hub for an adapter, even with `local_files_only`."""
    if Path(place).is_dir():
        return place
    return str(Path(hf_hub_download(place, "config.json", local_files_only=True)).parent)


class _LoneAttention(torch.nn.Module):
    """Attention across a group of one series always picks that one: four products fold into one."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention, self.norm = layer.self_attention, layer.layer_norm
        self.product = attention.o
        self.product.weight.data = attention.o.weight @ attention.v.weight

    def forward(self, states: torch.Tensor, **_: Any) -> AttentionOutput:
        return AttentionOutput(hidden_states=states + self.product(self.norm(states)))


def _halve_products(encoder: torch.nn.Module) -> None:
    """Multiply matrices in bfloat16, at twice the speed. Sums and norms keep their precision."""
    for module in encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.bfloat16()
            module.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
            module.register_forward_hook(lambda _, inputs, output: output.float())
