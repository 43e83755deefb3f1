"""Run the packaged dbt project in this process, from a manifest parsed once per version."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from truecast.core.database import CONFIG, build_limits
from truecast.core.user_cache import cache_folder, writable_cache
from truecast.tables import DBT_PROJECT
from truecast.warehouse.load import unload

BY_SHARD = "by_shard"  # a tag


@dataclass(frozen=True)
class Compiled:
    """A model as plain SQL."""

    name: str
    relation: str
    sql: str
    tags: list[str]
    sources: list[str]


@dataclass(frozen=True)
class NodeResult:
    """How one model or test fared."""

    unique_id: str
    name: str
    status: str
    seconds: float
    failures: int | None
    message: str | None

    @property
    def ok(self) -> bool:
        return self.status in {"success", "pass", "warn"}


@cache
def manifest_path() -> Path:
    """The project's `manifest.json`, in the user's cache folder."""
    folder = cache_folder() / f"dbt-{_project_version()}"
    if not folder.exists():  # one that does may be read-only, as in a container's image
        with FileLock(writable_cache() / "dbt.lock"), TemporaryDirectory(dir=folder.parent) as new:
            if not folder.exists():
                _invoke(["parse"], Path(new, "target"))
                Path(new, "target").rename(folder)
    return folder / "manifest.json"


def build(
    database: Path,
    selection: list[str] | None = None,
    on_done: Callable[[str, int], None] = lambda name, count: None,
    *,
    unit_tests: bool = False,
    scored: Sequence[str] = (),
    in_place: bool = False,
    threads: int = 1,
) -> list[NodeResult]:
    """`dbt build` in a loaded `truecast.duckdb`, which loses its sources if it is whole and ok.

    A `selection` names models and tests. The file is new, so the models that they read come too.
    `on_done` hears the name of each as it ends, and how many there are. `scored` and `in_place`
    are explained in `macros/table.sql`.
    """
    command = ["build", f"--threads={threads}"]
    if not unit_tests:
        command += ["--exclude-resource-type", "unit_test"]
    if selection is not None:
        command += ["--indirect-selection=empty", "--select", *(f"+{name}" for name in selection)]

    def listen(event: Any) -> None:
        if event.info.name in ("LogModelResult", "LogTestResult"):
            count = getattr(event.data, "total", None) or event.data.num_models
            on_done(event.data.node_info.node_name, count)

    variables = {"scored": list(scored), "in_place": in_place}
    results = [*map(_node_result, _invoke_on(database, command, variables, listen))]
    if selection is None and all(result.ok for result in results):
        unload(database, in_place)
    return results


def compile_by_shard(database: Path) -> list[Compiled]:
    """The models that shards can run, after those that they read."""
    command = ["compile", "--indirect-selection=empty", "--select", f"+tag:{BY_SHARD}"]
    nodes = [result.node for result in _invoke_on(database, command, {})]
    return [
        Compiled(x.name, x.relation_name, x.compiled_code, x.tags, [*map(".".join, x.sources)])
        for x in nodes
    ]


def _project_version() -> str:
    digest = hashlib.sha256(repr([*map(metadata.version, ("dbt-core", "dbt-duckdb"))]).encode())
    files = list(DBT_PROJECT.glob("*.yml"))
    for folder in ("macros", "models", "tests"):
        files += (DBT_PROJECT / folder).rglob("*.*")
    for path in sorted(files):
        digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()[:16]


def _invoke_on(database: Path, command: list[str], variables: dict, *callbacks: Callable) -> Any:
    from dbt.contracts.graph.manifest import Manifest

    # dbt takes a manifest from an earlier parse, but has no public way to load one from disk.
    parsed = manifest_path().with_name("partial_parse.msgpack")
    manifest = Manifest.from_msgpack(parsed.read_bytes())
    manifest.build_flat_graph()
    # What `profiles.yml` leaves open. dbt would render a variable of plain text as a template.
    profile = {"path": str(database.absolute()), "config": CONFIG | build_limits()}
    given = json.dumps(variables | {"duckdb": profile}, ensure_ascii=False)
    command = [*command, "--no-write-json", "--no-populate-cache", "--vars", given]
    with TemporaryDirectory(dir=database.parent) as target:
        return _invoke(command, Path(target), manifest, *callbacks)


def _invoke(command: list[str], target: Path, manifest: Any = None, *callbacks: Callable) -> Any:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    options = [f"--{name}-dir={DBT_PROJECT}" for name in ("project", "profiles")]
    options += [f"--{name}-path={target.absolute()}" for name in ("target", "log")]
    quiet = ["--log-level=none", "--log-level-file=none", "--no-send-anonymous-usage-stats"]
    try:
        with _without_dbt_variables():
            outcome = dbtRunner(manifest, [*callbacks]).invoke([*command, *options, *quiet])
    finally:
        DuckDBConnectionManager.close_all_connections()
    if outcome.exception:
        raise outcome.exception
    return outcome.result


@contextmanager
def _without_dbt_variables() -> Iterator[None]:
    """What users export for their own dbt projects (a target, a state) must not steer this one."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _node_result(result: Any) -> NodeResult:
    return NodeResult(
        unique_id=result.node.unique_id,
        name=result.node.name,
        status=str(result.status),
        seconds=result.execution_time,
        failures=result.failures,
        message=result.message,
    )
