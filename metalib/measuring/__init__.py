"""Measure algorithms on data sets, into a meta-data folder."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

import loky
import pandas as pd

from metalib.attributes import labelled
from metalib.measuring import crew, store
from metalib.measuring.trial import Protocol
from metalib.metafeatures import describe


def measure(datasets, into, algorithms=None, *, families=None, protocol=Protocol(), jobs=2, progress=iter):
    from metalib.learners import catalogue
    estimators = catalogue()
    data = {name: protocol.sample(*labelled(*pair)) for name, pair in datasets.items()}
    features = pd.DataFrame({name: describe(*pair) for name, pair in data.items()}).T
    features.insert(0, "family", [(families or {}).get(name, name) for name in data])
    with store.opened(Path(into)) as folder, crew.local(jobs) as submit:
        folder.add_features(features)
        done = folder.done()
        runs = {
            submit(estimator, *data[dataset], protocol): {"dataset": dataset, "algorithm": name}
            for dataset in data
            for name, estimator in estimators.items()
            if (dataset, name) not in done
        }
        for run in progress(as_completed(runs), total=len(runs)):
            folder.record([runs[run] | row for row in run.result()])
