"""The error measures of Stancu and Perez-Danielescu, section 2, and those for classification.

Each is a function of a summary, so it is the same cumulatively, over a window and with fading.
Text in place of a value is the reason why the measure is undefined.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from metalib.online.summaries import Moments, Tally

Value = float | str
_CONSTANT = "the targets do not vary"


def mse(m: Moments) -> Value:
    """Mean squared error (equation 4.2)."""
    return m.squared_error / m.weight


def rmse(m: Moments) -> Value:
    """Root of the mean squared error."""
    return math.sqrt(m.squared_error / m.weight)


def re(m: Moments) -> Value:
    """Relative squared error: the squared error over that of the mean (equation 4.3)."""
    return m.squared_error / m.spread(0) if m.spread(0) else _CONSTANT


def rrse(m: Moments) -> Value:
    """Root relative squared error: the root of RE (equation 4.5, corrected)."""
    return relative if isinstance(relative := re(m), str) else math.sqrt(relative)


def r2(m: Moments) -> Value:
    """Coefficient of determination: 1 - RE."""
    return relative if isinstance(relative := re(m), str) else 1 - relative


def mae(m: Moments) -> Value:
    """Mean absolute error (equation 4.6)."""
    return m.absolute_error / m.weight


def rmae(m: Moments) -> Value:
    """Relative absolute error: the absolute error over that of the mean (equation 4.7)."""
    return m.absolute_error / spread if (spread := m.absolute_spread()) else _CONSTANT


def pearson(m: Moments) -> Value:
    """Covariance over the product of the standard deviations (equation 4.8, corrected)."""
    if not (m.spread(0) and m.spread(1)):
        return "the predictions do not vary" if m.spread(0) else _CONSTANT
    return min(max(m.scatter[0, 1] / math.sqrt(m.spread(0)) / math.sqrt(m.spread(1)), -1), 1)


def accuracy(t: Tally) -> Value:
    """The share of right predictions."""
    return t.hits[0] / t.weight


def kappa(t: Tally) -> Value:
    """Cohen's kappa: against guessing at random with the learner's own class shares."""
    return _kappa(t, sum(true * guessed for true, guessed in t.classes.values()) / t.weight)


def kappa_majority(t: Tally) -> Value:
    """Kappa against always predicting the commonest class so far."""
    return _kappa(t, t.hits[1])


def kappa_no_change(t: Tally) -> Value:
    """Kappa against always predicting the last class seen."""
    return _kappa(t, t.hits[2])


def _kappa(t: Tally, baseline: float) -> Value:
    """(p - p0) / (1 - p0): the share of the baseline's errors that the learner avoids."""
    if t.weight - baseline <= 1e-12 * t.weight:
        return "the baseline makes no error"
    return (t.hits[0] - baseline) / (t.weight - baseline)


def auc(t: Tally) -> Value:
    """The area under the ROC curve of the positive class, from scikit-learn."""
    from sklearn.metrics import roc_auc_score

    if not all(sample.weights.sum() > 0 for sample in t.scores):
        return f"it needs examples of the positive class, {t.positive!r}, and of another"
    return roc_auc_score(
        np.repeat([0, 1], [len(sample.values) for sample in t.scores]),
        np.concatenate([sample.values for sample in t.scores]),
        sample_weight=np.concatenate([sample.weights for sample in t.scores]),
    )


MEASURES: dict[str, dict[str, Callable[[Any], Value]]] = {
    "regression": {f.__name__: f for f in (mse, rmse, re, rrse, r2, mae, rmae, pearson)},
    "classification": {
        f.__name__: f for f in (accuracy, kappa, kappa_majority, kappa_no_change, auc)
    },
}
