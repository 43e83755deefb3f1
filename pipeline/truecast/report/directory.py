"""The ids and forecasts that a page's script searches and shows, as far as there is room."""

import json

import numpy as np

from truecast.report.wording import Period
from truecast.warehouse.results import Results

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_SHORTEST_ID, _SHORTEST_STEP = 10, 16  # bytes
_ROUNDED = "if(abs({0}) between 1000 and 1e15, printf('%.0f', {0}), printf('%.4g', {0}))"
_STEP = ", ".join(map(_ROUNDED.format, ["q50", "mean", "q10", "q90"]))
_IDS = """
    select unique_id from series
    anti join (select unnest(?::varchar[]) as unique_id) using (unique_id)
    order by volume desc, unique_id limit ?
"""
_CHOSEN = "forecasts semi join (select unnest(?::varchar[]) as unique_id) using (unique_id)"
_NUMBERS = f"""
    select unique_id, min(place), string_agg(concat_ws(' ', {_STEP}), ';' order by place)
    from (select *, dense_rank() over (order by ds) - 1 as place from {_CHOSEN})
    group by unique_id
"""


def directory(results: Results, drawn: list[str], room: int) -> str:
    """JSON that is safe inside a script element. Each series has its id, and perhaps its numbers.

    The `drawn` ones come first, with theirs. The other ids get `room` bytes before any numbers do.
    """
    assert results.run
    others = results.table(_IDS, drawn, max(room, 0) // _SHORTEST_ID)["unique_id"].to_pylist()
    ids = drawn + others
    spare = (room - _size(_json(ids))) // (_SHORTEST_STEP * results.run.horizon)
    numbered = ids[: max(spare, len(drawn))]
    rows = results.connection.execute(_NUMBERS, [numbered]).fetchall()
    found = {name: _json(rest) for name, *rest in rows}
    dates = results.rows(f"select distinct ds from {_CHOSEN} order by ds", numbered)
    labels = _json([Period.of(results.frequency).date(row.ds) for row in dates])
    names, numbers = [*map(_json, ids)], [found[name] for name in numbered]
    room -= sum(map(_size, [labels, *numbers[: len(drawn)]]))
    sizes = np.cumsum([*map(_size, [*names, *numbers[len(drawn) :]])])
    count = max(int(np.searchsorted(sizes, room)), len(drawn))
    names, numbers = names[:count], numbers[: len(drawn) + max(count - len(names), 0)]
    return f'{{"dates":{labels},"ids":[{",".join(names)}],"numbers":[{",".join(numbers)}]}}'


def _json(value: object) -> str:
    return _ENCODER.encode(value).replace("<", "\\u003c")


def _size(text: str) -> int:
    return len(text.encode()) + 1
