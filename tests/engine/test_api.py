"""Settings as Python keywords."""

import numpy as np
import pandas as pd
import pytest
from tests.engine.support import frame_of, seasonal_series

import truecast
from truecast.cli.main import main
from truecast.core.settings import Settings

FRAME = frame_of({"a": seasonal_series(1, 60)[0]}, "2023-11-15", "D")


def test_one_value_stands_for_a_list_of_one():
    ones = {"holidays": "DE", "id": "unique_id", "value": "y", "models": "ets", "missing": -999}
    lists = {name: [value] for name, value in ones.items()}
    pd.testing.assert_frame_equal(
        truecast.forecast(FRAME, 3, **ones), truecast.forecast(FRAME, 3, **lists)
    )


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("known", "price, net", ["price, net"]),
        ("compare_intervals", "aci", ["aci"]),
        ("tier_bounds", 12, [12]),
        ("total_over", 3, ["3"]),
        ("expectations", {"type": "t"}, [{"type": "t"}]),
        ("id", ("a", "b"), ["a", "b"]),
        ("id", pd.Index(["a", "b"]), ["a", "b"]),
        ("tier_bounds", np.array([6, 12]), [6, 12]),
    ],
)
def test_every_kind_of_list_takes_one_value_or_several(name, given, expected):
    assert getattr(Settings.of({"file": "f.csv", name: given}), name) == expected


@pytest.mark.parametrize(("name", "value"), [("horizon", "0"), ("preset", "quick")])
def test_a_bad_setting_gets_the_message_of_the_command(name, value, capsys):
    with pytest.raises(truecast.InputError, match=f"^{name} cannot be '{value}'") as refusal:
        truecast.forecast(FRAME, **{name: value})
    assert main(["run", "f.csv", f"--{name}", value]) == 2
    assert capsys.readouterr().err.strip().endswith(str(refusal.value))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"holiday": "DE"}, "There is no setting holiday. Did you mean holidays?"),
        ({"compare": "ets"}, "compare needs a warehouse, so it is for `truecast run`."),
        ({"shards": 2}, "shards needs a warehouse, so it is for `truecast run`."),
    ],
)
def test_a_setting_that_python_lacks_is_named(settings, message):
    with pytest.raises(truecast.InputError) as refusal:
        truecast.forecast(FRAME, **settings)
    assert str(refusal.value) == message
