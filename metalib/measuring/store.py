"""Add measurements to a meta-data folder so that a kill neither loses nor doubles one.

Each finished run is first a file of its own in ``.journal``. The journal is merged into
``performance.csv`` when measuring ends or, after a kill, when it next begins.
"""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np
import pandas as pd

from metalib.errors import InputError
from metalib.files import replacing
from metalib.measuring.trial import Row
from metalib.metafeatures import KNN_A
from metalib.readers import read_folder_file

_COLUMNS = [
    *("dataset", "algorithm", "fold", "status", "accuracy", "train_accuracy"),
    *("train_time", "test_time", "train_memory", "test_memory", "model_size", "reason"),
]


class Store:
    """A meta-data folder that is being added to."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.journal = folder / ".journal"

    def done(self) -> set[tuple[str, str]]:
        """The data set and the algorithm of each run in ``performance.csv``."""
        stored = self._read("performance.csv")
        return set(zip(stored.get("dataset", []), stored.get("algorithm", []), strict=True))

    def add_features(self, features: pd.DataFrame) -> None:
        """Store the characteristics of new data sets, and refuse other data under a known name."""
        stored = self._read("features.csv")
        if len(stored):
            basic = stored.set_index("dataset").filter(KNN_A)
            known = features.index.intersection(basic.index)
            same = np.isclose(basic.loc[known].astype(float), features.loc[known, basic.columns])
            for name in known[~same.all(axis=1)]:
                raise InputError(
                    f"{self.folder} already has another data set named {name!r}: its rows, "
                    "attributes or classes differ. Rename yours, or measure into a new folder."
                )
            features = features.drop(known)
        if len(features):
            self._write("features.csv", stored, features.reset_index(names="dataset"))

    def record(self, rows: list[Row]) -> None:
        """Keep one finished run."""
        with replacing(self.journal / f"run-{uuid.uuid4().hex}.json") as draft:
            draft.write_text(json.dumps(rows), "utf-8")

    def merge(self) -> None:
        """Move the journal's runs into ``performance.csv``, unless they are there already."""
        entries = list(self.journal.glob("run-*.json"))
        done = self.done()
        rows = [row for entry in entries for row in json.loads(entry.read_text("utf-8"))]
        rows = [row for row in rows if (row["dataset"], row["algorithm"]) not in done]
        if rows:
            new = pd.DataFrame(rows, dtype=object).filter(_COLUMNS).sort_values(_COLUMNS[:3])
            self._write("performance.csv", self._read("performance.csv"), new)
        for entry in entries:
            entry.unlink()

    def _read(self, name: str) -> pd.DataFrame:
        return read_folder_file(self.folder, name, missing_ok=True)

    def _write(self, name: str, stored: pd.DataFrame, new: pd.DataFrame) -> None:
        rounded = new.astype(object).map(lambda v: f"{v:.10g}" if isinstance(v, float) else v)
        table = pd.concat([stored.astype(object), rounded.where(new.notna())])
        with replacing(self.folder / name) as draft:
            table.to_csv(draft, index=False, lineterminator="\n")


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """The folder, locked against other writers, with its journal merged before and after."""
    store = Store(folder)
    store.journal.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(store.journal / "lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"Another process is measuring into {folder}. Wait for it, or choose another folder."
        ) from None
    try:
        store.merge()
        try:
            yield store
        finally:
            store.merge()
    finally:
        lock.release()
