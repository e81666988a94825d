"""The advisor for little time: gain for each step in log time, then the order polished."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd

from metalib.advisors import scenarios
from metalib.advisors.portfolio import greedy
from metalib.metadata import MetaData

_HEAD = 12  # the first places, which polishing may rearrange
_MOVES = 20


@dataclass(frozen=True)
class Schedule:
    """An order with low budget regret over scenarios of both accuracy and time.

    >>> from metalib import load_metadata
    >>> meta = load_metadata()
    >>> order = Schedule()(meta, meta.features.loc["letter"])
    >>> order.index("lda") < order.index("mlp")
    True
    """

    def __call__(self, known: MetaData, features: pd.Series) -> list[str]:
        regrets, times = scenarios.regrets(known, features).align(
            np.exp(scenarios.log_times(known, features)), join="inner", axis=1
        )
        shares = times.to_numpy() / times.to_numpy().sum(axis=1, keepdims=True)
        weights = scenarios.similarity(known.features, features).to_numpy()
        order = greedy(regrets.to_numpy(), weights, shares)
        head = order[:_HEAD]
        order[:_HEAD] = head[_polished(regrets.to_numpy(), shares, weights, head)]
        return regrets.columns[order].tolist()


def _polished(
    regrets: np.ndarray, shares: np.ndarray, weights: np.ndarray, head: np.ndarray
) -> np.ndarray:
    """Move one algorithm of the head at a time, while that lowers the expected budget regret."""
    gains = (regrets.max(axis=1) - regrets.T[head]).astype(np.float32)
    costs = shares.T[head].astype(np.float32)
    order = np.arange(len(head))
    for _ in range(_MOVES):
        orders = order[_single_moves(len(head))]
        found = spent = value = np.float32(0)
        for place in orders.T:
            better, spent = np.maximum(found, gains[place]), spent + costs[place]
            # A gain counts in all the budgets, log-spaced from 1% to 100%, that it finishes in.
            value = value + (better - found) * np.minimum(-np.log10(spent) / 2, 1)
            found = better
        expected = value @ weights
        if expected.max() <= expected[0] * (1 + 1e-6):
            break
        order = orders[expected.argmax()]
    return order


@cache
def _single_moves(size: int) -> np.ndarray:
    """The unchanged order, then each that moves one item to another place."""
    orders = {tuple(range(size))}
    for item, place in permutations(range(size), 2):
        others = [other for other in range(size) if other != item]
        orders.add((*others[:place], item, *others[place:]))
    return np.array(sorted(orders))
