"""A separate process for each trial, because only a process can really be stopped."""

import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

import loky
import psutil

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class Worker:
    """Runs one call at a time on one thread of a child process, and replaces a dead child."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._closed = False
        self._lock = threading.Lock()

    @property
    def running(self) -> bool:
        """Whether the child is up, so that the next call need not wait for it."""
        return self._pool is not None

    def start(self) -> None:
        """Return once the child is ready, so that its imports count against no time limit."""
        with self._lock:
            if self._closed:
                raise RuntimeError("The worker is closed.")
            if self._pool is not None:
                return
            # Dask's workers are daemons, which may have no children lest they leave orphans.
            # This child watches its parent instead.
            parent = multiprocessing.current_process()
            daemon, parent.daemon = parent.daemon, False
            self._pool = loky.ProcessPoolExecutor(1, env=_ONE_THREAD)
            ready = self._pool.submit(_settle_in, os.getpid())
            parent.daemon = daemon
        ready.result()

    def call(self, seconds: float | None, function: Callable[..., T], *args: Any) -> T:
        """The value of ``function(*args)``; after ``seconds``, kill it and raise TimeoutError."""
        self.start()
        future = self._pool.submit(function, *args)
        try:
            return future.result(None if seconds == math.inf else seconds)
        except (TimeoutError, loky.BrokenProcessPool):
            self._kill()
            raise

    def close(self) -> None:
        """Stop the child for good, whatever it is doing."""
        self._closed = True
        self._kill()

    def _kill(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _settle_in(parent: int) -> None:
    def leave_with_parent() -> None:
        psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    os.dup2(2, 1)  # a talkative estimator must not write into the results
    threading.Thread(target=leave_with_parent, daemon=True).start()
    import metalib.learners  # noqa: F401
