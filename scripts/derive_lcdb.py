"""Derive data/lcdb from the files of the package lcdb (Felix Mohr, MIT licence).

It keeps the data sets that have characteristics in the package, and on which all 20 learners
reached the largest training size. Test accuracy and training time are means over the seeds.
"""

import re

import corpus
import pandas as pd

SOURCE = corpus.PACKAGES / "lcdb"
TARGET = corpus.ROOT / "data" / "lcdb"

FAMILIES = {  # model-labelled: names that match a pattern share a source
    r"fri_c|fried": "friedman",
    r"mfeat": "mfeat",
    r"OVA_": "ova",
    r"\.wc$": "word-counts",
    r"^(pc|kc|jm)\d": "nasa-defects",
    r"gina|^mnist": "mnist",
    r"sylv|covertype": "covertype",
    r"^ada$|adult": "adult",
    r"ipums": "ipums",
    r"^puma": "puma",
    r"^cpu_": "cpu",
    r"ailerons|elevators": "f16",
    r"^house_": "house",
    r"houses|cal_housing": "california",
    r"^colleges": "colleges",
    r"sick|hypothyroid": "thyroid",
    r"^dna$|splice": "splice",
    r"satimage|Satellite": "satellite",
    r"madel": "madelon",
    r"baseball|halloffame": "baseball",
}


def family(name: str) -> str:
    """Versions of one data set share their name, and so their family."""
    return next((label for pattern, label in FAMILIES.items() if re.search(pattern, name)), name)


def main() -> None:
    """Write the two files of the meta-data folder."""
    runs = pd.read_csv(SOURCE / "database-accuracy.csv")
    about = pd.read_csv(SOURCE / "datasets.csv").drop_duplicates("openmlid").set_index("openmlid")
    learners = runs["learner"].nunique()
    runs = runs[runs["size_train"] == runs.groupby("openmlid")["size_train"].transform("max")]
    complete = runs.groupby("openmlid")["learner"].nunique() == learners
    about = about.loc[about.index.intersection(complete.index[complete])].sort_index()
    names = about["Name"] + "-" + about.index.astype(str)
    runs = runs.assign(
        dataset=runs["openmlid"].map(names), algorithm=runs["learner"].str.split(".").str[-1]
    )
    performance = runs.groupby(["dataset", "algorithm"]).agg(
        accuracy=("score_test", "mean"), train_time=("traintime", "mean")
    )
    features = pd.DataFrame(
        {
            "dataset": names,
            "family": about["Name"].map(family),
            "n_symbolic": about["NumberOfSymbolicFeatures"] - 1,  # OpenML counts the class
            "n_numeric": about["NumberOfNumericFeatures"],
            "n_rows": runs.groupby("openmlid")["size_train"].max().reindex(about.index),
            "n_classes": about["NumberOfClasses"],
            "default_accuracy": about["MajorityClassSize"] / about["NumberOfInstances"],
            "class_entropy": about["ClassEntropy"],
        }
    )
    performance.to_csv(TARGET / "performance.csv", float_format="%.6g", lineterminator="\n")
    features.to_csv(TARGET / "features.csv", index=False, float_format="%.7g", lineterminator="\n")


if __name__ == "__main__":
    main()
