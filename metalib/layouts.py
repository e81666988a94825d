"""Recognise how a table of results is laid out: wide or long, with or without folds."""

import itertools
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metalib.errors import InputError, choose, listing, name_key
from metalib.runs import FOLD_NAMES, average_folds, fold_columns, is_time, loose_numbers, numbers

_ID = r"(_?(id|name|no|nr|number))?"
DATASET_NAMES = re.compile(
    rf"(openml_)?(data_?sets?|data|tasks?|problems?|benchmarks?|streams?|instances?|domain){_ID}|did"
)
ALGORITHM_NAMES = re.compile(
    rf"(algorithm|algo|alg|model|method|classifier|regressor|learner|estimator|advisor|dmu|unit)s?{_ID}"
)
LABEL_NAMES = re.compile(r"id|name|index|no\.?|nr\.?|#|unnamed:?_\d+|")
_SUMMARY = re.compile(
    r"(overall_|grand_)?(average|avg\.?|mean|median|total|sum|std\.?(_?dev\.?)?|sd|wins?|overall"
    r"|rank|#_?wins|w/t/l|win/tie/loss)(_(rank|score|accuracy|error|value)s?)?:?"
)
_ERROR_LIKE = re.compile(
    r"(^|[^a-z])(err(or)?s?|(log)?loss|r?mse|r?mae|s?mape|rrse|rmsle|regret|cost|rank|brier|nll"
    r"|misclassification|perplexity|latency|memory|size|deviance|entropy|wer)($|[^a-z])"
)


class Scores(NamedTuple):
    """A table of results in the one shape that comparisons need: data sets by algorithms."""

    scores: pd.DataFrame
    failed: pd.DataFrame
    higher_is_better: bool
    notes: list[str]


def as_scores(
    table: Any,
    higher_is_better: bool | None,
    dataset: str | None,
    algorithm: str | None,
    score: str | None,
) -> Scores:
    """Read a wide or a long table, average its folds, and say how it was read."""
    table, notes = (
        with_labels_as_columns(table, "dataset"),
        list(getattr(table, "attrs", {}).get("notes", [])),
    )
    dataset = find_column(table, dataset, DATASET_NAMES, "dataset")
    algorithm = find_column(table, algorithm, ALGORITHM_NAMES, "algorithm")
    folds = [name for name in fold_columns(table) if name not in (dataset, algorithm)]
    if algorithm is None:
        dataset = dataset or label_column(table.drop(columns=folds) if folds else table, "dataset")
    elif dataset is None and score is None and not folds and table[algorithm].is_unique:
        table, dataset, algorithm = _transposed(table, algorithm, notes), "dataset", None
    else:
        dataset = dataset or label_column(table.drop(columns=[algorithm, *folds]), "dataset")
    if (folds and dataset is None) or (dataset and _names_folds(table[dataset])):
        raise InputError(
            "These rows are folds of one data set. Folds share their examples, so they cannot "
            "stand in for data sets. Add a column 'dataset' with results on two or more."
        )
    if dataset is None and algorithm is not None:
        raise InputError("No column names the data sets. Choose it with --dataset (dataset=).")
    if dataset is not None:
        table = without_summaries(table, dataset, notes, keep=algorithm)
    rest = [name for name in table if name not in (dataset, algorithm, *folds)]
    if algorithm is None:
        if score is not None:
            raise InputError(
                "--score (score=) is for long tables. Give --algorithm (algorithm=) too."
            )
        rest = [name for name in without_remarks(table, notes, [dataset, *folds]) if name in rest]
        scores = _wide(table, dataset, folds, rest, notes)
        failed, named = pd.DataFrame(False, *scores.axes), list(filter(_is_error_like, rest))
        named *= len(named) > len(rest) / 2  # a lone "cost-sensitive" is only an algorithm's name
    else:
        named = [_score_column(table, rest, score)]
        scores, failed = _long(table, [dataset, algorithm], folds, named[0], notes)
        named = list(filter(_is_error_like, named))
    if folds:
        notes.append(f"Results are averaged over {listing(folds)} within each data set.")
    if higher_is_better is None and named:
        raise InputError(
            f"The column {named[0]!r} is named like an error or a cost, but no direction is given. "
            "Add --lower-is-better or --higher-is-better (higher_is_better= in Python)."
        )
    higher = higher_is_better is None or bool(higher_is_better)
    notes.append(f"{'Higher' if higher else 'Lower'} is better.")
    return Scores(scores, failed, higher, notes)


def find_column(table: pd.DataFrame, given: str | None, names: re.Pattern[str], role: str) -> Any:
    """The column that the user chose for a role, or the only one that is named like it."""
    if given is not None:
        return choose(given, table.columns, "column")
    found = [name for name in table if names.fullmatch(name_key(name))]
    exact = [name for name in found if name_key(name) == role]
    if len(exact) != 1 and len(found) > 1:
        # A name and an id for the same things are no ambiguity.
        if len(table[found].drop_duplicates()) > table[found].nunique().min():
            raise InputError(
                f"Each of {listing(found)} could name the {role}. Choose with --{role} ({role}=)."
            )
        table.drop(columns=found[1:], inplace=True)
    return next(iter(exact or found), None)


def label_column(table: pd.DataFrame, role: str) -> Any:
    """The column that labels the rows though its name does not say so, if there is one."""
    if table.shape[1] == 0:
        return None
    values, first = loose_numbers(table), table.columns[0]
    mostly_text = (~np.isnan(values)).sum(axis=0) < table.notna().to_numpy().sum(axis=0) / 2
    texts = [n for n in table.columns[mostly_text] if name_key(n) not in ("status", "reason")]
    if len(texts) > 1:
        raise InputError(
            f"The columns {listing(texts)} all hold text. Say which names the data sets and which "
            "the algorithms, with --dataset and --algorithm (dataset= and algorithm=)."
        )
    if texts or LABEL_NAMES.fullmatch(name_key(first)):
        return (texts or [first])[0]
    ids, others = values[:, 0], values[:, 1:][np.isfinite(values[:, 1:])]
    if not np.isfinite(ids).all() or (ids % 1).any() or len(set(ids)) < 3 or not len(others):
        return None
    if (values[:, 1:] != np.round(values[:, 1:])).any(axis=0).all() and (others % 1).any():
        return first  # whole numbers beside nothing but fractions
    counts_up = (np.diff(ids) >= 0).all() and table.index.name in ("line", "row")
    if counts_up or not ((others.min() <= ids) & (ids <= others.max())).any():
        raise InputError(
            f"The first column, {first!r}, could hold ids or scores. If ids, give --{role} "
            f"{first!r} ({role}=). If scores, put a column of names before it."
        )
    return None


def without_summaries(
    table: pd.DataFrame, labels: str, notes: list[str], keep: Any = None
) -> pd.DataFrame:
    """The table without rows such as "Average", and without the counter that pandas saves."""
    names = table[labels].dropna().unique()
    # An algorithm may well be called "mean", so among algorithms only closing rows are suspect.
    select = itertools.takewhile if ALGORITHM_NAMES.fullmatch(name_key(labels)) else filter
    summaries = list(select(lambda name: _SUMMARY.fullmatch(name_key(name)), names[::-1]))
    if summaries:
        notes.append(f"Left out as summaries: the rows {listing(summaries)}.")
        table = table[~table[labels].isin(summaries)]
    counters = [n for n in table if n not in (labels, keep) and LABEL_NAMES.fullmatch(name_key(n))]
    if counters:
        notes.append(f"Left out as labels: the columns {listing(map(repr, counters))}.")
    return table.drop(columns=counters)


def without_remarks(table: pd.DataFrame, notes: list[str], keep: Any = ()) -> pd.DataFrame:
    """The table without the columns that hold text and no number at all."""
    remarks = [
        name
        for name, dtype in table.dtypes.items()
        if dtype.kind not in "fiub"
        and name not in keep
        and table[name].notna().any()
        and pd.to_numeric(table[name], errors="coerce").isna().all()
    ]
    if remarks:
        notes.append(f"Left out as text: the columns {listing(remarks)}.")
    return table.drop(columns=remarks) if remarks else table


def with_labels_as_columns(table: Any, role: str) -> pd.DataFrame:
    """Named index levels become columns; an unnamed index of text names the ``role``."""
    try:
        table = pd.DataFrame(table).rename(columns=str)
    except ValueError as error:
        raise InputError(f"The results must be a table: {error}") from error
    if table.empty or table.columns.has_duplicates:
        raise InputError("The table must have rows, and a distinct name for each column.")
    named = [n for n in table.index.names if n not in (None, "line", "row") and n not in table]
    if named:
        return table.reset_index(named).rename(columns=str)
    names = DATASET_NAMES if role == "dataset" else ALGORITHM_NAMES
    has_names = any(names.fullmatch(name_key(name)) for name in table)
    if not has_names and not pd.api.types.is_integer_dtype(table.index):
        return table.set_axis(table.index.map(str)).reset_index(names=role)
    return table


def _names_folds(labels: pd.Series) -> bool:
    stems = {re.sub(r"_?\d+$", "", name_key(label)) for label in labels.dropna().unique()}
    return all(FOLD_NAMES.fullmatch(s) for s in stems if not _SUMMARY.fullmatch(s)) and bool(stems)


def _is_error_like(name: str) -> bool:
    return is_time(name) or bool(_ERROR_LIKE.search(name_key(name)))


def _transposed(table: pd.DataFrame, algorithm: str, notes: list[str]) -> pd.DataFrame:
    table = without_summaries(table, algorithm, notes)
    values = numbers(table, [name for name in table if name != algorithm])
    notes.append("The table has a row for each algorithm, so it was transposed.")
    return values.set_axis(table[algorithm].map(str)).T.reset_index(names="dataset")


def _wide(
    table: pd.DataFrame, dataset: str | None, folds: list[str], rest: list[str], notes: list[str]
) -> pd.DataFrame:
    scores = numbers(table, rest)
    if len(rest) > 2 and _SUMMARY.fullmatch(name_key(rest[-1])):
        others = scores.iloc[:, :-1]  # an algorithm may be called "mean": check that it is one
        if np.allclose(scores.iloc[:, -1], others.mean(axis=1), rtol=0.01, equal_nan=True):
            scores = others
            notes.append(f"Left out as a summary: the column {rest[-1]!r}.")
    if dataset is not None:
        if folds or not table[dataset].is_unique or table[dataset].isna().any():
            long = pd.concat([table[folds], scores.add_prefix("score ")], axis=1)
            long = long.assign(dataset=table[dataset], algorithm="each algorithm")
            means = average_folds(long).set_index("dataset")
            scores = means[[f"score {name}" for name in scores]].set_axis(scores.columns, axis=1)
        else:
            scores = scores.set_axis(table[dataset].map(str))
    labelled = f", named in {dataset!r}" if dataset else ""
    notes.append(
        f"Read as a wide table: {scores.shape[1]} algorithms in columns, "
        f"{len(scores)} data sets in rows{labelled}."
    )
    return scores.rename_axis(index="dataset", columns="algorithm")


def _score_column(table: pd.DataFrame, rest: list[str], given: str | None) -> str:
    if given is not None:
        return choose(given, rest, "score column")
    numeric = [name for name in rest if pd.to_numeric(table[name], errors="coerce").notna().any()]
    if len(numeric) != 1:
        found = f"Several columns could be the score: {listing(numeric, 12)}" if numeric else ""
        raise InputError(f"{found or 'No column holds numbers'}. Choose one with --score (score=).")
    return numeric[0]


def _long(
    table: pd.DataFrame, keys: list[Any], folds: list[str], score: str, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    status = {name: "status" for name in table if name_key(name) == "status"}
    roles = dict(zip(keys, ["dataset", "algorithm"], strict=True)) | status
    runs = average_folds(table[[*roles, *folds, score]].rename(columns=roles))
    order = {"index": runs["dataset"].unique(), "columns": runs["algorithm"].unique()}
    scores, failed = (
        runs.pivot(index="dataset", columns="algorithm", values=name).reindex(**order)
        for name in (score, "failed")
    )
    notes.append(
        f"Read as a long table: {score!r} of {scores.shape[1]} algorithms (column {keys[1]!r}) "
        f"on {len(scores)} data sets (column {keys[0]!r})."
    )
    return scores.mask(failed == 1), failed == 1
