"""Neural, Bayesian, count and range models."""

from truecast.models.base import Entry

MODELS: dict[str, Entry] = {}
