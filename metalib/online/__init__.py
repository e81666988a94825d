"""Evaluate learners on streams, after Stancu and Perez-Danielescu."""

from metalib.online.change import (
    AlarmScore,
    BlindClock,
    detect,
    monitor,
    recovery_times,
    score_alarms,
)
from metalib.online.protocols import Run, holdout, prequential, score

__all__ = [
    "AlarmScore",
    "BlindClock",
    "Run",
    "detect",
    "holdout",
    "monitor",
    "prequential",
    "recovery_times",
    "score",
    "score_alarms",
]
