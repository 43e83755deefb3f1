"""The older items that stand in for a new one, and what they usually sell."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from truecast.core.errors import InputError
from truecast.core.panel import Panel, Ragged, offsets_of
from truecast.core.settings import reading_of
from truecast.core.wording import quoted
from truecast.engine.plan import BacktestPlan

MOST_PEERS = 16
MOST_CANDIDATES = 300  # for each value that an item shares with others


class Peers(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray
    scales: np.ndarray  # which bring each to their geometric mean, so that no large one rules
    is_named: bool  # by the user, with `like`


class _Trait(NamedTuple):
    """A column with one value for each item."""

    codes: np.ndarray
    holders: Ragged  # by code, the items with a history

    @classmethod
    def of(cls, column: np.ndarray, old: int) -> _Trait:
        codes, values = pd.factorize(column)
        counts = np.bincount(codes[:old], minlength=len(values))
        return cls(codes, Ragged(np.argsort(codes[:old], kind="stable"), offsets_of(counts)))

    def sharing(self, item: int) -> np.ndarray:
        rows = self.holders[self.codes[item]]
        return rows[:: len(rows) // MOST_CANDIDATES + 1]


class Catalogue:
    """Items are rows of the panel, and then those of its new items."""

    def __init__(self, panel: Panel, plan: BacktestPlan) -> None:
        self.panel, self.items, self.horizon = panel, panel.with_new_items(), plan.horizon
        like = reading_of(plan.settings).like
        traits = self.items.keys | self.items.static | self.items.labels
        named = [traits.pop(name) for name in [*traits] if name.casefold() == str(like).casefold()]
        self.likes = named[0] if like and named else np.full(len(self.items), "")
        self.ids = pd.Index(self.items.ids)
        self.traits = [_Trait.of(column, len(panel)) for column in traits.values()]
        self.any = _Trait.of(np.zeros(len(self.items)), len(panel))
        calendar = panel.calendar
        self.season = calendar.season if calendar.has_weekdays else 1
        self.lookback = 4 * self.season if self.season > 1 else min(max(calendar.season, 4), 13)

    def peers(self, item: int, cutoff: int) -> Peers:
        """The one that it is like, or else those that share keys and static values with it.

        A value counts for more the more alike the items that have it are in size.
        """
        if 0 <= (row := self.like(item)) != item and self.panel.starts[row] <= cutoff:
            return Peers(np.array([row]), np.ones(1), np.ones(1), True)
        sharing = [trait.sharing(item) for trait in (self.any, *self.traits)]
        rows = np.setdiff1d(np.concatenate(sharing), [item])
        sizes = self.sizes(rows, cutoff)
        rows, logs = rows[sizes > 0], np.log(sizes[sizes > 0])
        scores = np.zeros(len(rows))
        for trait in self.traits:
            if (shares := trait.codes[rows] == trait.codes[item]).any():
                overall = logs.var() + 1e-9
                within = (logs[shares].var() * shares.sum() + overall) / shares.sum()
                scores += shares * (max(np.log(overall / within), 0) + 0.1)
        best = np.lexsort((self.panel.hashes[rows], -scores))[:MOST_PEERS]
        weights = np.exp(scores[best] - scores.max(initial=0))
        weights /= weights.sum()
        return Peers(rows[best], weights, np.exp(weights @ logs[best] - logs[best]), False)

    def like(self, item: int) -> int:
        """The row that `like` names by its id, or by one key with the item's others. Or -1."""
        if not (name := str(self.likes[item])):
            return -1
        keys = [column[item] for column in self.items.keys.values()]
        swapped = ("/".join([*keys[:k], name, *keys[k + 1 :]]) for k in reversed(range(len(keys))))
        rows = self.ids.get_indexer([name, *swapped])
        if len(rows := rows[(rows >= 0) & (rows < len(self.panel))]):
            return int(rows[0])
        if item < len(self.panel):  # it has a history by now, and its model may be long gone
            return -1
        raise InputError(
            f"The new item {quoted(self.ids[item])} is to be like {quoted(name)}, but no series "
            f"with a history has that name. Give an id such as {quoted(self.ids[0])}."
        )

    def sizes(self, rows: np.ndarray, cutoff: int) -> np.ndarray:
        recent = self.panel.after(rows, cutoff - self.lookback, self.lookback)
        return np.nansum(np.abs(recent), axis=1) / np.maximum(np.isfinite(recent).sum(axis=1), 1)

    def usual(self, peers: Peers, cutoff: int) -> np.ndarray:
        """By step, their recent mean at that time of the day or week.

        An item that is being replaced counts as it last sold.
        """
        if not len(peers.rows):
            return np.zeros(self.horizon)
        panel, first = self.panel, peers.rows[0]
        if peers.is_named:
            sold = np.flatnonzero(np.abs(panel.y[first][: cutoff + 1 - panel.starts[first]]) > 0)
            idle = cutoff - panel.starts[first] - sold.max(initial=0)
            cutoff -= -(-idle // self.season) * self.season
        recent = panel.after(peers.rows, cutoff - self.lookback, self.lookback)
        recent = (recent * peers.scales[:, None]).reshape(len(recent), -1, self.season)
        weights = np.isfinite(recent) * peers.weights[:, None, None]
        means = (np.nan_to_num(recent) * weights).sum((0, 1)) / weights.sum((0, 1)).clip(1e-300)
        return np.resize(means, self.horizon)
