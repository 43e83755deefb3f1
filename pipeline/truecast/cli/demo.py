"""`truecast demo`: the main job on sample data, and what to try next."""

import shlex
import shutil
import sys
from pathlib import Path

from truecast import demo as sample
from truecast.cli.run import run
from truecast.core.settings import Settings

_NEXT = """
Try next:
  {truecast} report {where}
  {truecast} plot M14 {where}
  {truecast} ui {where}
  {truecast} sql "select ds, q10, q50, q90 from forecasts where unique_id = 'M1'" {where}
  {truecast} run YOUR_FILE.csv"""


def demo(folder: str) -> None:
    print(f"{sample.ABOUT}\n", flush=True)
    file = sample.write_sample(Path(folder).expanduser())
    run(Settings.of({"file": str(file), "warehouse": folder}))
    # Under `make demo` the environment is not active, so the bare name would not be found.
    truecast = "truecast" if shutil.which("truecast") else shlex.quote(sys.argv[0])
    print(_NEXT.format(truecast=truecast, where=f"--warehouse {shlex.quote(folder)}"))
