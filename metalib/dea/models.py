"""The four DEA models as moves towards a frontier, for stacked tables of one size."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from metalib.dea.frontiers import Frontiers, Moves, Reach
from metalib.dea.programme import TOLERANCE

ON_THE_FRONTIER = 1e-9
"""A step no longer than this counts as none."""


@dataclass(frozen=True)
class Settings:
    """The model and its options, checked by :func:`efficiency`."""

    model: str
    convex: bool
    leave_out: bool
    is_input: np.ndarray
    importance: np.ndarray | None
    tolerance: float


class Analysis:
    """Scores of all units in T x n x m values; peers, slacks and targets on request."""

    def __init__(self, values: np.ndarray, settings: Settings) -> None:
        self.settings = settings
        size, criteria = values.shape[1:]
        self.sign = np.where(settings.is_input, -1.0, 1.0)
        signed = values * self.sign
        worst, spread = signed.min(axis=1, keepdims=True), np.ptp(signed, axis=1, keepdims=True)
        varies = spread > 1e-13 * np.abs(worst)
        unit = np.where(varies, spread, np.where(worst == 0, 1, np.abs(worst)))
        ranged = (signed - worst) / unit * varies
        self.tiebreak = ranged.sum(axis=2).ravel()
        oriented = settings.model in ("input", "output")
        self.frontiers = Frontiers(
            ranged if settings.convex and not oriented else signed / unit,
            settings.convex,
            settings.leave_out,
            _trade_offs(settings, varies),
        )
        self.values = values.reshape(-1, criteria)
        self.unit = np.repeat(unit[:, 0], size, axis=0)
        points = self.frontiers.points
        units, scale = np.arange(len(points)), np.ones(points.shape)
        if oriented:
            moving = (settings.is_input == (settings.model == "input")) & (points != 0)
            scale = np.where(moving, np.abs(points), 1)
        else:
            moving = np.repeat(varies[:, 0], size, axis=0)
        start = np.full((len(units), 1), -1) if settings.leave_out else units[:, None]
        moves = Moves(units, points, scale, moving, np.ones(len(units)), start)
        self.scores = np.ones(len(units))
        self.infeasible = np.zeros(len(units), dtype=bool)
        self._moves = moves.part(moving.any(axis=1) & (size > 1))
        if len(self._moves.units) and oriented and settings.leave_out:
            self._moves = self._feasible(self._moves)
        if len(self._moves.units):
            self._reach = self.frontiers.reach(self._moves, together=True)
            self.scores[self._moves.units] = self._score()

    def _feasible(self, moves: Moves) -> Moves:
        """Set aside the units whose unmoved criteria no mix of the others reaches."""
        moves = moves._replace(start=self.frontiers.witnesses(moves.moving))
        doubtful = np.flatnonzero(moves.start[:, 0] < 0)
        if len(doubtful) == 0:
            return moves
        asked = moves.part(doubtful)
        shortfall = self.frontiers.reach(
            asked._replace(
                scale=np.where(asked.moving, np.inf, 1), moving=~asked.moving, sign=-asked.sign
            ),
            together=False,
        )
        self.infeasible[doubtful] = shortfall.distance < -ON_THE_FRONTIER
        self.scores[self.infeasible] = np.inf
        origin = moves.origin.copy()
        origin[doubtful] = np.where(
            asked.moving, asked.origin, np.minimum(asked.origin, shortfall.mix)
        )
        start = np.pad(moves.start, [(0, 0), (0, origin.shape[1])], constant_values=-1)
        start[doubtful] = shortfall.peers
        return moves._replace(origin=origin, start=start).part(~self.infeasible)

    def _score(self) -> np.ndarray:
        model = self.settings.model
        step = np.where(np.abs(self._reach.distance) > ON_THE_FRONTIER, self._reach.distance, 0)
        if model == "output":
            return np.divide(1, 1 + step, out=np.full_like(step, np.inf), where=step > 1e-12 - 1)
        if model == "additive" and step.any():
            off = step != 0
            moves = self._moves._replace(sign=np.sign(step), start=self._reach.peers).part(off)
            separate = self.frontiers.reach(moves, together=False)
            step[off] = separate.distance / moves.moving.sum(axis=1)
            # Slacks are counted from the unit itself, unless it lies beyond the frontier.
            start_of_slacks = np.minimum(moves.origin, separate.point)
            for whole, part in zip(
                self._reach, separate._replace(point=start_of_slacks), strict=True
            ):
                whole[off] = part
        if self.settings.convex or model == "input":
            return 1 - step
        return np.where(step > 0, 1 / (1 + np.abs(step)), 1 - step)

    @cached_property
    def _projection(self) -> Reach:
        """From the end of the step, use up what slack is left, so that the target is efficient."""
        if self.settings.importance is not None:  # all multipliers are positive: none is left
            return self._reach
        point = np.minimum(self._reach.point, self._reach.mix)
        moves = self._moves._replace(
            origin=point,
            scale=np.ones(point.shape),
            moving=np.ones(point.shape, dtype=bool),
            start=self._reach.peers,
        )
        return self.frontiers.reach(moves, together=False)._replace(point=point)

    @cached_property
    def details(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Targets and slacks in the user's units, and the peers' rows and weights."""
        count, criteria = self.values.shape
        peers, weights = np.full((count, criteria + 1), -1), np.zeros((count, criteria + 1))
        peers[:, 0], weights[:, 0] = np.arange(count), ~self.infeasible
        slacks = np.zeros(self.values.shape)
        if len(units := self._moves.units):
            found = self._projection
            peers[units], weights[units] = found.peers, found.weights
            gap = found.mix - found.point
            traded = (gap < -TOLERANCE) & (self.settings.importance is not None)
            slacks[units] = np.where((gap > TOLERANCE) | traded, gap, 0) * self.unit[units]
        targets = np.einsum("uk,ukm->um", weights, self.values[peers])
        targets[self.infeasible] = slacks[self.infeasible] = np.nan
        return targets, slacks, peers, weights


def _trade_offs(settings: Settings, varies: np.ndarray) -> np.ndarray:
    """An assurance region, v_a / v_b <= tolerance * w_a / w_b, as columns of the programme."""
    count, _, criteria = varies.shape
    if settings.importance is None:
        return np.zeros((count, 0, criteria))
    exchanges = np.zeros((count, criteria * (criteria - 1), criteria))
    for row, (a, b) in enumerate(permutations(range(criteria), 2)):
        both = varies[:, 0, a] & varies[:, 0, b]
        gain, loss = settings.importance[b], settings.tolerance * settings.importance[a]
        exchanges[both, row, a] = gain / max(gain, loss)
        exchanges[both, row, b] = -loss / max(gain, loss)
    return exchanges
