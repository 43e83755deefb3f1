"""Shards on a Dask cluster whose workers share the warehouse folder."""

import importlib.util
from pathlib import Path
from typing import Any

from truecast.backtest.plan import Plan
from truecast.backtest.work import forecast_shard
from truecast.errors import InputError

PATIENCE = 15  # seconds, for the scheduler to answer and then for a first worker


class Cluster:
    def __init__(self, address: str, shared: Path) -> None:
        if not importlib.util.find_spec("distributed"):
            raise InputError("--scheduler needs the dask extra: pip install 'truecast[dask]'.")
        from distributed import Client

        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._futures: dict[str, Any] = {}
        try:
            self._require_workers(address, shared)
        except BaseException:
            self.close()
            raise

    def forecast(self, plan: Plan, shard: str) -> dict[str, Any]:
        """The job asks for one shard at a time, so the first call sets all of them going."""
        if not self._futures:
            self._futures = {
                name: self._client.submit(forecast_shard, plan, name, pure=False, priority=-place)
                for place, name in enumerate(plan.shards)
            }
        return self._futures[shard].result()

    def close(self) -> None:
        self._client.close()

    def _require_workers(self, address: str, shared: Path) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        sightings = self._client.run(Path.is_dir, shared, on_error="ignore")
        if blind := [worker for worker, sees in sightings.items() if not sees]:
            raise InputError(
                f"The Dask worker {blind[0]} cannot see {shared}. "
                "Mount the warehouse folder at the same path on every worker."
            )
