"""The advisor for few trials: each pick is the one that best covers what earlier picks miss."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metalib.advisors import scenarios
from metalib.metadata import MetaData

_PICKS = 40  # later places follow the last step's order


@dataclass(frozen=True)
class Portfolio:
    """Greedily pick the algorithm that most lowers the regret left, over weighted scenarios.

    Attributes:
        local: Weigh and shift the known data sets towards the new one. Without it this is the
            plain greedy portfolio, the same for every data set.

    >>> from metalib import load_metadata
    >>> meta = load_metadata()
    >>> sorted(Portfolio()(meta, meta.features.loc["iris"])) == sorted(meta.algorithms)
    True
    """

    local: bool = True

    def __call__(self, known: MetaData, features: pd.Series) -> list[str]:
        new = features if self.local else features[:0]
        regrets = scenarios.regrets(known, new)
        weights = scenarios.similarity(known.features, new).to_numpy()
        return regrets.columns[greedy(regrets.to_numpy(), weights)].tolist()


def greedy(
    regrets: np.ndarray, weights: np.ndarray, shares: np.ndarray | None = None
) -> np.ndarray:
    """Columns in the order of their gain: by itself, or for each step along the log-time axis.

    >>> greedy(np.array([[0, 1, 9], [0, 1, 9], [9, 8.5, 0]]), np.ones(3)).tolist()
    [0, 2, 1]
    """
    left, spent = regrets.max(axis=1), np.full(len(regrets), 0.01)  # budgets begin at 1%
    usual = weights @ regrets
    fallback = 1e-9 * (1 - usual / (usual.max() + 1))  # orders those that gain nothing
    order: list[int] = []
    free = np.ones(regrets.shape[1], dtype=bool)
    while free.any() and len(order) < _PICKS:
        unsolved = left > 0
        gains = np.maximum(left[unsolved, None] - regrets[unsolved], 0)
        worth = weights[unsolved] @ gains + fallback
        if shares is not None:
            worth /= weights @ np.log1p(shares / spent[:, None])
        order.append(best := int(np.where(free, worth, -1).argmax()))
        free[best], left = False, np.minimum(left, regrets[:, best])
        spent = spent if shares is None else spent + shares[:, best]
    rest = np.argsort(-worth, kind="stable")
    return np.concatenate([order, rest[free[rest]]])
