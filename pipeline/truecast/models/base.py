"""The one protocol that every model follows."""

from abc import ABC, abstractmethod

from truecast.models.forecast import Forecast
from truecast.prepare.history import History


class Model(ABC):
    """Its options are keyword arguments. It must pickle, and be safe to share among threads."""

    def learn(self, sample: History) -> "Model":
        """A model that has learned across series, once a cutoff and before the shards."""
        return self

    @abstractmethod
    def predict(self, history: History) -> Forecast:
        """Forecast every series. A row that is not finite falls back, and is recorded."""
