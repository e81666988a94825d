"""Time a piece of work beside its peer, after checking that the two agree."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Row = dict[str, Any]
Work = Callable[[], Any]


def timed(work: Work, seconds: float = 2) -> tuple[float, Any]:
    """The least wall time of as many runs as fit into ``seconds``, and the work's value."""
    times: list[float] = []
    while sum(times) < seconds and len(times) < 15:
        began = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - began)
    return min(times), value


def race(
    work: str, ours: Work, peers: Mapping[str, Work], target: float | None, tolerance: float = 1e-5
) -> Row:
    """Our time against the fastest peer's. Each of our numbers must equal some peer's."""
    seconds, answer = timed(ours)
    theirs, confirmed = {}, np.zeros(np.shape(answer), dtype=bool)
    for name, peer in peers.items():
        theirs[name], other = timed(peer)
        confirmed |= np.isclose(answer, other, tolerance, tolerance)
    if not confirmed.all():
        raise AssertionError(f"{work}: no peer confirms {np.asarray(answer)[~confirmed]}")
    fastest = min(theirs, key=theirs.__getitem__)
    return {"work": work, "seconds": seconds, "peer": fastest, "peers": theirs, "target": target}


def limit(work: str, value: float, unit: str, most: float | None = None) -> Row:
    """A figure that has no peer, with the most that it should be."""
    return {"work": work, "value": value, "unit": unit, "most": most}


def alone(call: str) -> tuple[float, float]:
    """Seconds and peak megabytes, in a new process, of the work that ``module.f(...)`` returns."""
    code = (
        f"import resource, harness, {call.partition('.')[0]}\n"
        f"seconds, _ = harness.timed({call})\n"
        "print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    start = f"import sys; sys.path.insert(0, {sys.path[0]!r})\n"
    seconds, peak = subprocess.check_output([sys.executable, "-c", start + code]).split()
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
