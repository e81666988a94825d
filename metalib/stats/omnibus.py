"""Do the algorithms differ at all? Tests on a table of ranks, data sets by algorithms."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

_EXACT_UP_TO = {2: 1000, 3: 50, 4: 15, 5: 6}  # data sets, by the number of algorithms
_SHUFFLES = 9999


class Test(NamedTuple):
    """A test's name, its statistic and its p-value.

    >>> friedman([[1, 2], [1, 2]]).name
    'Friedman'
    """

    name: str
    statistic: Any
    p_value: Any


def friedman(ranks: Any, tie_correction: bool = True) -> Test:
    """Friedman's statistic, against chi-square with k - 1 degrees of freedom.

    With the tie correction it is SS_t / SS_e (Stancu and Perez-Danielescu, equations 4.13-4.15),
    and without it equation 4.12, which equals 4.16.

    >>> friedman([[1, 2, 3]] * 8).statistic
    16.0
    """
    centred = _centred(ranks)
    n, k = centred.shape
    error = (centred**2).sum() / (n * (k - 1)) if tie_correction else k * (k + 1) / 12
    statistic = float((centred.sum(axis=0) ** 2).sum() / n / error) if error else 0.0
    return Test("Friedman", statistic, float(chdtrc(k - 1, statistic)))


def iman_davenport(ranks: Any, tie_correction: bool = True) -> Test:
    """F = (N - 1) chi2 / (N (k - 1) - chi2), equation 4.17; infinite under perfect agreement.

    >>> iman_davenport([[1, 2, 3]] * 8).statistic
    inf
    """
    n, k = np.shape(ranks)
    chi2 = friedman(ranks, tie_correction).statistic
    rest = n * (k - 1) - chi2
    statistic = (n - 1) * chi2 / rest if rest > 1e-12 * n * k else math.inf
    return Test("Iman-Davenport", statistic, float(fdtrc(k - 1, (k - 1) * (n - 1), statistic)))


def permutation_friedman(ranks: Any) -> Test:
    """Friedman's statistic against all reorderings within data sets, ties kept as they are.

    The p-value is exact for small tables, and otherwise from 9,999 seeded shuffles.

    >>> round(permutation_friedman([[1, 2, 3]] * 8).p_value * 6**7, 9)
    1.0
    """
    rows = _informative(ranks)
    n, k = rows.shape
    observed, statistic = (rows.sum(axis=0) ** 2).sum(), friedman(ranks).statistic
    rows = np.sort(rows)
    rows = rows[np.lexsort(rows.T)]  # the order of the table must not change the shuffles
    if n <= _EXACT_UP_TO.get(k, 0):
        sums, chances = _rank_sums(rows)
        p_value = chances[(sums**2).sum(axis=1) >= observed].sum()
        return Test("Friedman (exact)", statistic, min(float(p_value), 1.0))
    rng = np.random.default_rng(0)
    sums = np.zeros((_SHUFFLES, k), dtype=np.int64)
    for row in rows:
        sums += rng.permuted(np.tile(row, (_SHUFFLES, 1)), axis=1)
    as_large = ((sums**2).sum(axis=1) >= observed).sum()
    return Test("Friedman (permutation)", statistic, float(as_large + 1) / (_SHUFFLES + 1))


def decisive(ranks: np.ndarray, tie_correction: bool) -> Test:
    """The omnibus test to trust at this size: by permutation if small, else Iman-Davenport's."""
    n, k = _informative(ranks).shape
    if n < 10 or n * k <= 200 or n <= _EXACT_UP_TO.get(k, 0):
        return permutation_friedman(ranks)._replace(statistic=friedman(ranks, tie_correction)[1])
    return iman_davenport(ranks, tie_correction)


def _centred(ranks: Any) -> np.ndarray:
    values = np.asarray(ranks, dtype=float)
    return values - (values.shape[1] + 1) / 2


def _informative(ranks: Any) -> np.ndarray:
    """Twice the centred ranks, which are whole, on the data sets that do not tie everything."""
    doubled = np.rint(2 * _centred(ranks)).astype(np.int64)
    return doubled[doubled.any(axis=1)]


def _rank_sums(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The null distribution of the sorted rank sums, built up a data set at a time."""
    k = rows.shape[1]
    digits = (2 * k * len(rows) + 1) ** np.arange(k)
    sums, chances = np.zeros((1, k), dtype=np.int64), np.ones(1)
    for row in rows:
        orders = np.array(sorted(set(itertools.permutations(row))))
        reached = np.sort((sums[:, None] + orders).reshape(-1, k))
        _, first, same = np.unique(reached @ digits, return_index=True, return_inverse=True)
        sums = reached[first]
        chances = np.bincount(same, np.repeat(chances, len(orders))) / len(orders)
    return sums, chances
