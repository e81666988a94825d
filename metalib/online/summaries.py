"""Bounded summaries of weighted examples, from which the error measures follow.

``add`` first multiplies the weight of the past by ``decay``. Nothing is ever subtracted, so
an outlier leaves no rounding residue behind.
"""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd


class Moments:
    """Errors, means and scatter of targets and predictions, by Welford's update in blocks."""

    def __init__(self, keep_targets: bool) -> None:
        self.weight = self.squared_error = self.absolute_error = 0.0
        self.scatter = np.zeros((2, 2))
        # Each mean is a centre plus a small rest, which keeps its digits under a large offset.
        self.centre, self.rest = np.zeros(2), np.zeros(2)
        self.targets = Sample() if keep_targets else None

    def add(self, examples: np.ndarray, weights: np.ndarray, decay: float) -> None:
        """Take in a row of targets and a row of predictions."""
        error = examples[0] - examples[1]
        self.squared_error = decay * self.squared_error + weights @ (error * error)
        self.absolute_error = decay * self.absolute_error + weights @ np.abs(error)
        past = decay * self.weight  # the past enters as one heavy example at its mean
        self.weight = past + weights.sum()
        centre = (past * self.centre + examples @ weights) / self.weight
        old, new = self.centre - centre + self.rest, examples - centre[:, None]
        self.centre, self.rest = centre, (past * old + new @ weights) / self.weight
        old, new = old - self.rest, new - self.rest[:, None]
        self.scatter = decay * self.scatter + past * old[:, None] * old + (new * weights) @ new.T
        if self.targets is not None:
            self.targets.add(examples[0], weights, decay, pivot=centre[0])

    def spread(self, row: int) -> float:
        """The sum of squared deviations of the targets (0) or the predictions (1)."""
        rounding = self.weight * (1e-20 * self.centre[row]) ** 2
        return self.scatter[row, row] if self.scatter[row, row] > rounding else 0.0

    def absolute_spread(self) -> float:
        """The sum of the targets' absolute deviations from their mean."""
        assert self.targets is not None
        deviations = self.targets.values - self.centre[0] - self.rest[0]
        return self.targets.weights @ np.abs(deviations) if self.spread(0) else 0.0


class Tally:
    """Hits of a classifier and of its two baselines, and how often each class came up."""

    def __init__(self, positive: Any) -> None:
        self.positive = positive
        self.weight = 0.0
        self.hits = np.zeros(3)  # the learner, the majority class, the previous class
        self.classes: defaultdict[Any, np.ndarray] = defaultdict(lambda: np.zeros(2))
        self.scores = Sample(), Sample()  # of negative and of positive examples

    def add(self, examples: np.ndarray, weights: np.ndarray, decay: float) -> None:
        """Take in rows of classes, predictions, both baselines' guesses and, for AUC, scores."""
        self.weight = decay * self.weight + weights.sum()
        self.hits = decay * self.hits + (examples[1:4] == examples[0]) @ weights
        for counts in self.classes.values():
            counts *= decay
        for row in (0, 1):
            codes, labels = pd.factorize(examples[row])
            for name, weight in zip(labels, np.bincount(codes, weights), strict=True):
                self.classes[name][row] += weight
        if len(examples) > 4:
            for is_positive, sample in enumerate(self.scores):
                chosen = (examples[0] == self.positive) == is_positive
                sample.add(examples[4, chosen].astype(float), weights[chosen], decay)


class Sample:
    """Weighted values. Exact up to ``CAPACITY`` distinct ones; past that, neighbours merge."""

    CAPACITY = 16_384

    def __init__(self) -> None:
        self.values: np.ndarray = np.empty(0)
        self.weights: np.ndarray = np.empty(0)

    def add(self, values: np.ndarray, weights: np.ndarray, decay: float, pivot: float = 0) -> None:
        """Values on opposite sides of ``pivot`` stay apart, so deviations from it stay exact."""
        self.values = np.concatenate([self.values, values])
        self.weights = np.concatenate([decay * self.weights, weights])
        if len(self.values) <= 2 * self.CAPACITY:
            return
        kept = self.weights > 0
        self.values, same = np.unique(self.values[kept], return_inverse=True)
        self.weights = np.bincount(same, self.weights[kept])
        if len(self.values) > self.CAPACITY:
            share = np.cumsum(self.weights) / self.weights.sum()
            bins = np.floor(share * self.CAPACITY / 2) + (self.values > pivot)
            first = np.flatnonzero(np.diff(bins, prepend=-1))
            total = np.add.reduceat(self.weights, first)
            self.values = (
                pivot + np.add.reduceat(self.weights * (self.values - pivot), first) / total
            )
            self.weights = total
