"""The five commands. The library is imported on first use, so that ``--help`` is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import metalib as ml
from metalib.cli import options as opt
from metalib.cli.options import Form, check_output, chosen_profile, show
from metalib.errors import InputError
from metalib.files import replacing

Table = Annotated[Path, Argument(help="A CSV, TSV, Excel, Parquet or ARFF file.")]


def rank(
    table: Table,
    minimize: Annotated[
        list[str] | None, Option(metavar="COL", help="Less is better. Repeat it.")
    ] = None,
    maximize: Annotated[
        list[str] | None, Option(metavar="COL", help="More is better. Repeat it.")
    ] = None,
    ranker: Annotated[
        str,
        Option(
            metavar="NAME",
            help="dea-radial, dea-additive, dea-input, dea-output, arr, a3r or average-rank.",
        ),
    ] = "dea-radial",
    profile: opt.ProfileName = None,
    prefer: opt.Prefer = None,
    criterion: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=COL",
            help="The column for time, accuracy, complexity or understandability. Repeat it.",
        ),
    ] = None,
    max_time: opt.MaxTime = None,
    min_accuracy: opt.MinAccuracy = None,
    max_size: opt.MaxSize = None,
    accd: Annotated[
        float, Option(help="For arr: the accuracy that a tenfold speed-up is worth.")
    ] = 0.01,
    returns_to_scale: Annotated[str, Option(help="For DEA: variable or constant.")] = "variable",
    algorithm: opt.AlgorithmColumn = None,
    decimal: opt.Decimal = None,
    sheet: opt.Sheet = None,
    form: opt.Format = Form.table,
) -> None:
    """Rank the algorithms in a table on several criteria at once."""
    if not all("=" in pair for pair in criterion or []):
        raise InputError("Write --criterion as NAME=COL, such as --criterion time=seconds.")
    result = ml.rank(
        ml.read_table(table, decimal, sheet, names=[algorithm]),
        minimize or [],
        maximize or [],
        ranker,
        profile=chosen_profile(profile, prefer),
        bounds=ml.Bounds(max_time, min_accuracy, max_size),
        criteria=dict(pair.split("=", 1) for pair in criterion or []),
        accd=accd,
        returns_to_scale=returns_to_scale,
        algorithm=algorithm,
    )
    show(result, form, result.notes)


def compare(
    table: Table,
    higher_is_better: Annotated[
        bool | None,
        Option("--higher-is-better/--lower-is-better", help="Higher, unless said otherwise."),
    ] = None,
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    posthoc: Annotated[
        str,
        Option(
            metavar="NAME", help="nemenyi, wilcoxon-holm; with --control: holm, bonferroni-dunn."
        ),
    ] = "nemenyi",
    control: Annotated[
        str | None, Option(metavar="NAME", help="Compare all others with it.")
    ] = None,
    missing: Annotated[
        str, Option(help="complete: leave out data sets with gaps. worst: rank gaps last.")
    ] = "complete",
    tie_correction: Annotated[bool, Option(help="Correct Friedman's statistic for ties.")] = True,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw a diagram: .svg, .pdf, .png.")
    ] = None,
    dataset: Annotated[
        str | None, Option(metavar="COL", help="The column that names the data sets.")
    ] = None,
    algorithm: opt.AlgorithmColumn = None,
    score: Annotated[
        str | None, Option(metavar="COL", help="The column to compare, in a long table.")
    ] = None,
    decimal: opt.Decimal = None,
    sheet: opt.Sheet = None,
    form: opt.Format = Form.table,
) -> None:
    """Test which algorithms differ over several data sets."""
    check_output(plot)
    result = ml.compare(
        ml.read_table(table, decimal, sheet, names=[dataset, algorithm]),
        higher_is_better,
        alpha,
        posthoc,
        control=control,
        missing=missing,
        tie_correction=tie_correction,
        dataset=dataset,
        algorithm=algorithm,
        score=score,
    )
    if plot is not None:
        ml.plots.save(result, plot)
    show(result, form, result.notes)
    escapes: dict[Form, Callable[[str], str]] = {
        Form.table: str,
        Form.markdown: ml.export.markdown_text,
        Form.latex: ml.export.latex_text,
    }
    if form in escapes:
        typer.echo("\n" + escapes[form](result.paragraph()))


def advise(
    data: Table,
    target: opt.Target,
    budget: Annotated[float | None, Option(metavar="SECONDS", help="The time you have.")] = None,
    profile: opt.ProfileName = None,
    prefer: opt.Prefer = None,
    max_time: opt.MaxTime = None,
    min_accuracy: opt.MinAccuracy = None,
    max_size: opt.MaxSize = None,
    metadata: Annotated[Path | None, Option(metavar="FOLDER", help="Your own meta-data.")] = None,
    run: Annotated[bool, Option("--run", help="Cross-validate in the advised order.")] = False,
    trials: Annotated[int | None, Option(help="With --run: try only this many.")] = None,
    decimal: opt.Decimal = None,
    sheet: opt.Sheet = None,
    form: opt.Format = Form.table,
) -> None:
    """Advise which algorithms to try on a data set, and in what order."""
    advice = ml.advise(
        *ml.read_dataset(data, target, decimal, sheet),
        budget,
        chosen_profile(profile, prefer),
        bounds=ml.Bounds(max_time, min_accuracy, max_size),
        metadata=None if metadata is None else ml.read_metadata(metadata),
    )
    if run:
        typer.echo("\n".join(advice.notes), err=True)
    result = advice.run(trials=trials) if run else advice
    show(result, form, result.notes)


def evaluate(
    folder: Annotated[
        Path | None, Argument(help="A meta-data folder; by default the bundled one.")
    ] = None,
    advisor: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="arr, dea-radial, dea-additive, a3r, average-rank, fastest-first, random, "
            "portfolio, portfolio-time, or MODULE:NAME for your own. Repeat it; by default all.",
        ),
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="Give differences from it; by default the first.")
    ] = None,
    horizon: Annotated[int, Option(help="The number of trials, for regret and DIF.")] = 3,
    discount_rate: Annotated[float, Option(help="DIF's rate for each norm interval.")] = 0.05,
    orders: Annotated[Path | None, Option(metavar="FILE", help="Write the advice as CSV.")] = None,
    decimal: opt.Decimal = None,
    form: opt.Format = Form.table,
) -> None:
    """Judge advisors on meta-data, leaving one family of data sets out at a time."""
    check_output(orders)
    meta = ml.load_metadata() if folder is None else ml.read_metadata(folder, decimal)
    advisors = [opt.own(name) if ":" in name else name for name in advisor] if advisor else None
    result = ml.evaluate(meta, advisors, horizon, discount_rate)
    summary = result.summary(baseline)
    if orders is not None:
        with replacing(orders) as draft:
            draft.write_text(ml.export.to_csv(result.orders), "utf-8")
    read = f"Read {len(meta.datasets)} data sets and {len(meta.algorithms)} algorithms."
    show(summary, form, [read, *result.notes, "Lower is better in regret, higher in DIF."])


def measure(
    data: Annotated[list[Path], Argument(help="Data sets, each named after its file.")],
    target: opt.Target,
    into: Annotated[Path, Option(metavar="FOLDER", help="The meta-data folder to add to.")],
    algorithm: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A bundled one, or MODULE:NAME for your own. Repeat it; by default all.",
        ),
    ] = None,
    family: Annotated[
        str | None, Option(metavar="NAME", help="One family for all of DATA.")
    ] = None,
    folds: Annotated[int, Option(help="Cross-validation folds.")] = 5,
    row_cap: Annotated[int, Option(help="Sample larger data sets down to this.")] = 5000,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="Stop a fold after this.")] = 10,
    memory: Annotated[bool, Option("--memory", help="Trace peak memory too.")] = False,
    jobs: Annotated[int | None, Option(help="Runs at a time; by default one a core.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")
    ] = None,
    decimal: opt.Decimal = None,
    sheet: opt.Sheet = None,
    form: opt.Format = Form.table,
) -> None:
    """Measure algorithms on data sets, into a meta-data folder. Run it again to resume."""
    from metalib.measuring import as_estimators

    datasets = {path.stem: ml.read_dataset(path, target, decimal, sheet) for path in data}
    if len(datasets) < len(data):
        raise InputError("Two files have the same name, which names the data set. Rename one.")
    estimators: dict[str, Any] = {}
    for name in algorithm or []:
        estimators |= {name.split(":")[-1]: opt.own(name)} if ":" in name else as_estimators(name)
    meta = ml.measure(
        datasets,
        into,
        estimators or None,
        families=dict.fromkeys(datasets, family) if family else None,
        protocol=ml.Protocol(folds, row_cap, time_limit, memory),
        jobs=jobs,
        scheduler=scheduler,
    )
    show(meta.select(datasets).to_frame(), form, meta.notes)
