"""Measures of the class and the symbolic attributes, in bits."""

import numpy as np
import pandas as pd

NAMES = (
    "class_entropy",
    "attribute_entropy",
    "mutual_information",
    "joint_entropy",
    "equivalent_attributes",
)


def measures(columns: list[pd.Series], classes: np.ndarray) -> dict[str, float | str]:
    """H(C); the means of H(X), H(C, X) and I = H(C) + H(X) - H(C, X); and H(C) / mean I.

    Each attribute is taken on the rows that have it. Text in place of a value is the reason
    why the measure is undefined.
    """
    class_entropy = _entropy(classes)
    rows = []
    for column in columns:
        codes = pd.factorize(column)[0]
        x, c = codes[codes >= 0], classes[codes >= 0]
        if len(x):
            alone, joint = _entropy(x), _entropy(pd.factorize(x * (c.max() + 1) + c)[0])
            rows.append((alone, max(_entropy(c) + alone - joint, 0), joint))
    if not rows:
        reasons = dict.fromkeys(NAMES[1:], "there is no symbolic attribute")
        return {"class_entropy": class_entropy, **reasons}
    alone, mutual, joint = np.mean(rows, axis=0)
    equivalent = class_entropy / mutual if mutual > 1e-12 else "the mutual information is zero"
    return dict(zip(NAMES, [class_entropy, alone, mutual, joint, equivalent], strict=True))


def _entropy(codes: np.ndarray) -> float:
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return float(shares @ np.log2(1 / shares))
