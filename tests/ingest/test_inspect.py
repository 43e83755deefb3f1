import subprocess
import sys

import pandas as pd
import pytest

from truecast.cli.inspect import inspect
from truecast.core.errors import InputError
from truecast.core.settings import Settings


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("Visits\n\nMonth,[bold]web,shop\n2024-01,1,\n2024-02,,\n2024-03,3,\nTotal,4,\n")
    return path


def test_inspect_says_how_a_file_was_read_and_writes_it_tidy(export, tmp_path):
    script = (
        "import sys; from truecast.cli.main import main\n"
        "heavy = {'dagster', 'great_expectations', 'numba', 'statsforecast'}\n"
        "try: main()\n"
        "finally: print(heavy & set(sys.modules))"
    )
    out = tmp_path / "tidy.parquet"
    command = [sys.executable, "-c", script, "inspect", export, "--out", out]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for fact in ("'[bold]web'", "monthly", "2024-01-01 to 2024-03-01", "totals (row 7)", "set()"):
        assert fact in printed
    assert pd.read_parquet(out).fillna(-1).astype({"ds": str}).to_dict("list") == {
        "unique_id": ["[bold]web"] * 3,
        "ds": ["2024-01-01", "2024-02-01", "2024-03-01"],
        "y": [1, -1, 3],
    }


def test_inspect_writes_nothing_wrong_and_never_over_its_input(export, tmp_path):
    with pytest.raises(InputError, match="overwrite"):
        inspect(Settings(file=str(export)), export)
    export.write_text("month,y\n2024-01,1\n2024-01,2\n2024-02,3")
    with pytest.raises(InputError, match="several values"):
        inspect(Settings(file=str(export)), tmp_path / "tidy.parquet")
    assert not (tmp_path / "tidy.parquet").exists()
