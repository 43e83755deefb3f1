"""`truecast ui`: Dagster's web server and daemon, on one warehouse or several."""

import json
import os
import signal
import socket
import sys
from pathlib import Path

from dotenv import load_dotenv

from truecast.core.serving import HOST, taking
from truecast.core.settings.running import DEFAULT_WAREHOUSE
from truecast.orchestration import home
from truecast.warehouse.folder import Warehouse

_JOB_PAGE, _JOBS_PAGE = "/locations/truecast/jobs/forecast", "/jobs"


def ui(folders: list[str] | None, port: int, schedule: str | None, watch: bool) -> None:
    """Becomes `dagster dev`, so that signals reach it directly."""
    roots = dict.fromkeys(Warehouse(folder).root for folder in folders or [DEFAULT_WAREHOUSE])
    with taking(port):
        socket.create_server((HOST, port)).close()
    environment = {
        home.PORT: str(port),
        home.WORKING_FOLDER: str(Path.cwd()),
        **({home.SCHEDULE: home.valid_cron(schedule)} if schedule else {}),
        **({home.WATCH: "1"} if watch else {}),
        "PYTHONWARNINGS": "ignore",  # Dagster's advice to its developers is not for our users
    }
    # Dagster lets a .env file where it starts override everything, even where its history and its
    # telemetry setting are. So that file is read here, before ours, and Dagster starts elsewhere.
    load_dotenv(".env", override=True)
    if paths := os.environ.get("PYTHONPATH"):
        absolute = (str(Path(path).absolute()) for path in paths.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(absolute)
    served = home.seat(warehouses := [*map(Warehouse, roots)])
    environment[home.WAREHOUSES] = json.dumps({name: str(x.root) for name, x in served.items()})
    os.chdir(home.move_into(warehouses[0]))
    if asked := [name for name, on in (("on_schedule", schedule), ("on_new_data", watch)) if on]:
        home.forget_switches(asked)
    print(
        f"Dagster is starting at http://{HOST}:{port}{_JOBS_PAGE if len(served) > 1 else _JOB_PAGE}"
    )
    print(f"{home.HOW_TO_RUN} Press Ctrl-C here to stop it.", flush=True)
    options = ["--workspace", str(home.WORKSPACE), "--host", HOST, "--port", str(port)]
    command = [sys.executable, "-m", "dagster", "dev", *options, "--log-level", "warning"]
    # A shell's background job ignores SIGINT, and Dagster would then ignore SIGTERM as well.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, command, os.environ | environment)
