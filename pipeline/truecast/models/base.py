"""The one protocol that every model follows."""

from abc import ABC, abstractmethod
from typing import Any

from pydantic import ValidationError

from truecast.core.settings.base import Section
from truecast.models.forecast import Forecast
from truecast.prepare.history import History


class Model(ABC):
    """Its options are keyword arguments. It must pickle, and be safe to share among threads."""

    def learn(self, sample: History) -> Model:
        """A model that has learned across series, once a cutoff and before the shards."""
        return self

    @abstractmethod
    def predict(self, history: History) -> Forecast:
        """Forecast every series. A row that is not finite falls back, and is recorded."""


class Options(Section):
    """Its fields are a model's options."""

    def __init__(self, **options: Any) -> None:
        try:
            super().__init__(**options)
        except ValidationError as error:
            faults = {str(fault["loc"][0]): fault["msg"] for fault in error.errors()}
            wrong = "; ".join(f"{name}: {message}" for name, message in faults.items())
            raise ValueError(f"{wrong}. It takes {', '.join(type(self).model_fields)}.") from None
