"""The DEA models from their definitions, one SciPy programme a unit, without metalib."""

import numpy as np
from scipy.optimize import linprog

TIGHT = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


def _best(X, Y, x0, y0, gx, gy, bounds, convex, sense=1):
    """max sense * sum(v)  s.t.  X'l + gx v <= x0,  Y'l - gy v >= y0."""
    n, k = len(X), gx.shape[1]
    rows = np.block([[X.T, gx], [-Y.T, gy]])
    size = np.abs(rows[:, n:]).max(axis=1)
    size = np.where(size > 0, size, np.abs(rows).max(axis=1))
    size[size == 0] = 1
    result = linprog(
        np.r_[np.zeros(n), -sense * np.ones(k)],
        rows / size[:, None],
        np.r_[x0, -y0] / size,
        *([[np.r_[np.ones(n), np.zeros(k)]], [1]] if convex else [None, None]),
        bounds=[(0, None)] * n + [bounds] * k,
        options=TIGHT,
    )
    assert result.status in (0, 2), result.message
    return None if result.status == 2 else result.x[n:].sum()


def scores(X, Y, model, convex=True, leave_out=True):
    ranges = np.ptp(np.hstack([X, Y]), axis=0)
    m, found = X.shape[1], []
    for o in range(len(X)):
        others = np.arange(len(X)) != o if leave_out else slice(None)
        data = X[others], Y[others], X[o], Y[o]
        if len(X) == 1 or (model in ("radial", "additive") and not ranges.any()):
            found.append(1.0)
        elif model == "input":
            beta = _best(*data, X[o][:, None], 0 * Y[o][:, None], (None, None), convex)
            found.append(np.inf if beta is None else 1 - beta)
        elif model == "output":
            beta = _best(*data, 0 * X[o][:, None], Y[o][:, None], (None, None), convex)
            found.append(np.inf if beta is None or beta < 1e-12 - 1 else 1 / (1 + beta))
        else:
            d = _best(*data, ranges[:m, None], ranges[m:, None], (None, None), convex)
            if abs(d) <= 1e-9:
                d = 0
            elif model == "additive":
                G = np.diag(ranges)[:, ranges > 0]
                bounds = (0, None) if d > 0 else (None, 0)
                d = _best(*data, G[:m], G[m:], bounds, convex) / G.shape[1]
            found.append(1 - d if convex or d <= 0 else 1 / (1 + d))
    return np.array(found)


def restricted_scores(X, Y, weights, tolerance):
    """The multiplier form: the best margin over the others under weights in the region."""
    Z = np.hstack([-X, Y])
    Z = Z / np.ptp(Z, axis=0)
    k = Z.shape[1]
    region = [
        np.r_[np.eye(k)[a] - tolerance * weights[a] / weights[b] * np.eye(k)[b], 0]
        for a in range(k)
        for b in range(k)
        if a != b
    ]
    found = []
    for o in range(len(Z)):
        ahead = np.c_[np.delete(Z, o, 0) - Z[o], -np.ones(len(Z) - 1)]
        rows = np.vstack([ahead, *region])
        bounds = [(0, None)] * k + [(None, None)]
        result = linprog(np.eye(k + 1)[k], rows, np.zeros(len(rows)), [[1] * k + [0]], [1], bounds)
        found.append(1 - result.fun)
    return np.array(found)
