"""The bar of a long stage, and the time that it says is left."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle

from tests.pipeline.support import deliver, tourism

from truecast.core import progress
from truecast.core.settings import Settings
from truecast.orchestration.execute import execute


def told_of(shares):
    """What a bar says of these shares, which come a second apart."""
    lines = []
    bar = progress.Bar(lines.append, count().__next__)
    for share in shares:
        bar(share)
    return lines


def test_the_time_left_follows_the_latest_pace():
    lines = told_of([0.5 + second / 200 for second in range(101)])
    assert "███████████████░░░░░ 76%, about 48 s left" in lines
    assert len(lines) <= 26


def test_a_long_wait_is_in_minutes_and_a_quick_stage_is_silent():
    assert told_of([second / 1200 for second in range(1, 31)])[0].endswith("about 20 minutes left")
    assert told_of([0.5, 1.0]) == []


def test_threads_that_report_at_once_are_told_in_order(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    told, waits = [], cycle([0.004, 0, 0.001])

    def tell(line):
        time.sleep(next(waits))
        told.append(int(re.search(r"(\d+)%", line)[1]))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(progress.Bar(tell), [step / 40 for step in range(40)]))
    assert len(told) > 5 and told == sorted(set(told))


def test_loops_inside_loops_divide_their_turn():
    shares = []
    with progress.reporting_to(shares.append):
        for size in progress.in_turn([1, 3], int):
            list(progress.track(range(size), size))
    assert sorted(set(shares)) == [0, 0.25, 0.5, 0.75, 1]


def test_each_stage_that_grows_with_the_data_has_a_bar(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    file, lines = deliver(tmp_path / "sales.csv", 60, tourism(series=40)), []
    places = dict(file=file, warehouse=tmp_path / "w", sink=[str(tmp_path / "out")])
    settings = Settings.of(dict(models=["naive"], horizon=3, origins=3, shards=2, **places))
    execute(settings, "0f8fad5b-d9cb-469f-a165-70867728950e", lambda line, _: lines.append(line))

    bars = {}
    for stage, share in re.findall(r"(.*): [█░]{20} (\d+)%, about", "\n".join(lines)):
        bars.setdefault(stage, []).append(int(share))
    stages = ["Learning", "Forecasting", "Building the marts"]
    assert {"Reading", "Checking quality", *stages} <= set(bars)
    for stage in stages:
        assert bars[stage] == sorted(set(bars[stage]))
        assert bars[stage][0] < 30 and bars[stage][-1] > 70
