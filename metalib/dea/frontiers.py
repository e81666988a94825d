"""Measure steps to a frontier exactly, while showing the solver only the peers that matter.

Dominated units are never needed as peers. If many others remain, each unit starts with a few
likely ones, and those that its duals price in are added until none is left.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metalib.dea import programme

_RIVALS = 128  # dominance is tested against this many strong units of each table
_FEW = 20  # up to this many candidates all go to the solver at once
_START, _ADDED = 30, 8  # peers that a unit without a pilot starts with; peers added in a round
_PILOT_FROM, _PILOT_STEP = 100, 8  # from this many units a table, every 8th is solved first
_NEAREST = 5  # pilot facets whose corners a unit starts with
_CELLS = 500_000  # size of the largest units-by-candidates array


class Moves(NamedTuple):
    """What to measure for U units: steps from ``origin``, in multiples of ``scale``."""

    units: np.ndarray  #: U: rows of the stacked tables, in rising order.
    origin: np.ndarray  #: U x m
    scale: np.ndarray  #: U x m; an infinite scale frees the criterion.
    moving: np.ndarray  #: U x m: the criteria that take part in the step.
    sign: np.ndarray  #: U: for separate steps, +1 to gain or -1 to give up.
    start: np.ndarray  #: U x K: peers with which the programme is feasible; -1 for none.

    def part(self, which: np.ndarray) -> "Moves":
        """The same for some of the units."""
        return Moves(*(field[which] for field in self))


class Reach(NamedTuple):
    """How far U units got, and with which peers."""

    distance: np.ndarray  #: U: the common step, or the sum of the separate ones.
    point: np.ndarray  #: U x m: where the steps end.
    mix: np.ndarray  #: U x m: the point that the peers make together.
    peers: np.ndarray  #: U x (m + 1): rows of the stacked tables; -1 for none.
    weights: np.ndarray  #: U x (m + 1)
    prices: np.ndarray  #: U x m


class Frontiers:
    """Tables of the same size, T x n x m, scaled and signed so that more is better."""

    def __init__(
        self, tables: np.ndarray, convex: bool, leave_out: bool, trade_offs: np.ndarray
    ) -> None:
        self.tables, self.convex, self.leave_out = tables, convex, leave_out
        self.trade_offs = trade_offs
        count, self.size, criteria = tables.shape
        self.points = tables.reshape(-1, criteria)
        # Under constant returns only a peer's ray counts: give all of them the same total input.
        self.norm = np.ones(len(self.points)) if convex else -np.minimum(self.points, 0).sum(axis=1)
        self.rays = self.points / self.norm[:, None]
        first = np.arange(count)[:, None] * self.size
        strength = self.rays.sum(axis=1).reshape(count, -1)
        order = np.argsort(-strength, axis=1, kind="stable") + first
        self.rivals = order[:, :_RIVALS]
        beaten = _covers(self.rays[self.rivals], self.rays[order])
        beaten &= np.tri(self.size, beaten.shape[2], -1, bool)  # of twins, only the first counts
        beaten_by = beaten.sum(axis=2)
        kept = beaten_by <= leave_out  # a unit that only one beats is a peer of that one
        places = np.argsort(~kept, axis=1, kind="stable")[:, : kept.sum(axis=1).max()]
        sole = np.where(beaten_by, np.take_along_axis(self.rivals, beaten.argmax(axis=2), 1), -1)
        self.candidates = np.take_along_axis(np.where(kept, order, -1), places, 1)
        self.only_for = np.take_along_axis(sole, places, 1)

    def witnesses(self, moving: np.ndarray) -> np.ndarray:
        """For each unit, another that is as good on all criteria that do not move, or -1."""
        needs = np.where(moving, -np.inf, self.points).reshape(self.tables.shape)
        rivals = np.repeat(self.rivals, self.size, axis=0)
        suffices = _covers(self.points[self.rivals], needs).reshape(rivals.shape)
        suffices &= rivals != np.arange(len(rivals))[:, None]
        chosen = np.take_along_axis(rivals, suffices.argmax(axis=1)[:, None], 1)
        return np.where(suffices.any(axis=1, keepdims=True), chosen, -1)

    def reach(self, moves: Moves, together: bool) -> Reach:
        """The longest step on all moving criteria ``together``, or the best separate steps."""
        table, own = moves.units // self.size, moves.units[:, None]
        if self.candidates.shape[1] <= _FEW:
            peers, only_for = self.candidates[table], self.only_for[table]
            useful = np.where((only_for >= 0) & (only_for != own), -1, peers)
            return self._solve(moves, self._others(moves.units, useful), together)
        return self._priced(moves, together)

    def _priced(self, moves: Moves, together: bool) -> Reach:
        """Solve with likely peers, and again with more while the duals find better ones."""
        peers = _distinct(np.hstack([moves.start, self._likely(moves, together)]))
        result = found = self._solve(moves, peers, together)
        pending = np.arange(len(peers))
        while True:
            to_beat = np.vecdot(found.prices, found.mix) * self.convex + programme.TOLERANCE
            better = self._dearest(moves.units[pending], peers, found.prices, to_beat)
            unsettled = better[:, 0] >= 0
            if not unsettled.any():
                return result
            pending, peers = pending[unsettled], np.hstack([peers, better])[unsettled]
            found = self._solve(moves.part(pending), peers, together)
            for whole, part in zip(result, found, strict=True):
                whole[pending] = part

    def _likely(self, moves: Moves, together: bool) -> np.ndarray:
        """The corners of the facets nearest to each unit, among those that a pilot finds."""
        table = moves.units // self.size
        strong = self.candidates[table, :_START]
        if len(table) < _PILOT_FROM * len(np.unique(table)):
            return self._others(moves.units, strong)
        pilot = np.arange(len(table)) % _PILOT_STEP == 0
        facets = self._priced(moves.part(pilot), together)
        heights = np.vecdot(facets.prices, facets.mix)
        likely = np.full((len(table), _NEAREST, facets.peers.shape[1]), -1)
        for t, rows in _chunks(table, _CELLS // len(heights)):
            own = np.flatnonzero(table[pilot] == t)
            own = own[np.unique(np.sort(facets.peers[own]), axis=0, return_index=True)[1]]
            pace = np.where(moves.moving[rows], moves.scale[rows], 0) @ facets.prices[own].T
            steps = (heights[own] - moves.origin[rows] @ facets.prices[own].T) / (pace + 1e-300)
            for place in range(min(_NEAREST, len(own))):
                nearest = steps.argmin(axis=1)
                likely[rows, place] = facets.peers[own[nearest]]
                steps[np.arange(len(rows)), nearest] = np.inf
        return self._others(moves.units, np.hstack([strong[:, :2], likely.reshape(len(table), -1)]))

    def _others(self, units: np.ndarray, peers: np.ndarray) -> np.ndarray:
        return np.where((peers == units[:, None]) & self.leave_out, -1, peers)

    def _dearest(
        self, units: np.ndarray, taken: np.ndarray, prices: np.ndarray, to_beat: np.ndarray
    ) -> np.ndarray:
        """For each unit, the new peers that are worth most at its prices, if above ``to_beat``."""
        best = np.full((len(units), _ADDED), -1)
        barred = np.hstack([taken, units[:, None]]) if self.leave_out else taken
        column = np.full(len(self.points) + 1, -1)
        column[self.candidates] = np.arange(self.candidates.shape[1])
        column[-1] = -1
        for t, rows in _chunks(units // self.size, _CELLS // self.candidates.shape[1]):
            candidates = np.append(self.candidates[t], -1)  # the last column takes every -1
            worth = prices[rows] @ self.rays[candidates].T
            worth[:, candidates < 0] = -np.inf
            np.put_along_axis(worth, column[barred[rows]], -np.inf, 1)
            for place in range(best.shape[1]):
                top = worth.argmax(axis=1)[:, None]
                wanted = np.take_along_axis(worth, top, 1)[:, 0] > to_beat[rows]
                best[rows, place] = np.where(wanted, candidates[top[:, 0]], -1)
                np.put_along_axis(worth, top, -np.inf, 1)
        return best

    def _solve(self, moves: Moves, peers: np.ndarray, together: bool) -> Reach:
        rays, criteria = self.rays[peers], self.points.shape[1]
        worth = np.ones((len(peers), 1)) if together else moves.moving * moves.sign[:, None] * 1.0
        directions = moves.moving[:, None] * 1.0 if together else worth[:, None] * np.eye(criteria)
        optimum = programme.solve(
            programme.Programmes(
                own=moves.origin / moves.scale,
                peers=rays / moves.scale[:, None],
                present=peers >= 0,
                directions=directions,
                worth=worth,
                trade_offs=self.trade_offs[moves.units // self.size],
            ),
            self.convex,
            free=together,
        )
        weights = optimum.weights
        if self.convex:
            weights /= weights.sum(axis=1, keepdims=True)
        step = np.einsum("uk,ukm->um", optimum.steps, directions)
        # A basic solution mixes at most m + 1 peers.
        padded = np.pad(weights / self.norm[peers], [(0, 0), (0, criteria + 1)])
        heaviest = np.argsort(-padded, axis=1, kind="stable")[:, : criteria + 1]
        used = np.take_along_axis(padded, heaviest, 1)
        return Reach(
            distance=optimum.value,
            point=moves.origin + step * np.where(moves.moving, moves.scale, 0),
            mix=np.einsum("uk,ukm->um", weights, rays),
            peers=np.where(used > 0, np.take_along_axis(peers, heaviest % peers.shape[1], 1), -1),
            weights=used,
            prices=optimum.prices / moves.scale,
        )


def _distinct(peers: np.ndarray) -> np.ndarray:
    ordered = np.sort(peers)
    return np.where(np.diff(ordered, prepend=-1) > 0, ordered, -1)


def _covers(rivals: np.ndarray, points: np.ndarray) -> np.ndarray:
    """T x n x B: whether each rival is at least as good as each point on every criterion."""
    covered = np.ones((*points.shape[:2], rivals.shape[1]), dtype=bool)
    for criterion in range(points.shape[2]):
        covered &= rivals[:, None, :, criterion] >= points[:, :, None, criterion]
    return covered


def _chunks(table: np.ndarray, most: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each table in a sorted array of table numbers, with its positions, ``most`` at a time."""
    for rows in np.split(np.arange(len(table)), np.flatnonzero(np.diff(table)) + 1):
        for first in range(0, len(rows), max(most, 1)):
            yield table[rows[0]], rows[first : first + max(most, 1)]
