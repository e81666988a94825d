import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import mutual_info_score

import metalib as ml

IRIS = load_iris(return_X_y=True, as_frame=True)
MULTIVARIATE = ["box_m", "sd_ratio", "cancor1", "fract1", "wilks_lambda", "bartlett_v"]


def test_iris_gives_the_published_values():
    found = ml.describe(*IRIS)
    assert list(found.index) == list(ml.KNN_B)
    assert len(found) == 26
    assert_allclose(
        found[MULTIVARIATE], [140.943, 1.270867, 0.984821, 0.991213, 0.023439, 546.115], 2e-5
    )
    assert found[["box_m_df", "n_discriminants"]].tolist() == [20, 2]
    assert_allclose(found[["box_m_chi2", "bartlett_chi2"]], stats.chi2.ppf(0.95, [20, 8]))


def test_moments_and_outliers_agree_with_scipy():
    X, y = load_wine(return_X_y=True)
    X[0, :3] = 1e4
    found, groups = ml.describe(X, y), [X[y == c] for c in range(3)]
    assert_allclose(found["skewness"], np.mean([np.abs(stats.skew(g)) for g in groups]))
    assert_allclose(found["kurtosis"], np.mean([stats.kurtosis(g, fisher=False) for g in groups]))
    outliers = (stats.trimboth(X, 0.05).std(axis=0) / X.std(axis=0) < 0.7).sum()
    assert found["n_outlier_attributes"] == outliers == 3


def test_information_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 200)
    X = pd.DataFrame({"a": (y + rng.integers(0, 2, 200)).astype(str), "b": rng.random(200) < 0.3})
    found = ml.describe(X, y)
    mutual = np.mean([mutual_info_score(X[c], y) for c in X]) / np.log(2)
    assert_allclose(found["mutual_information"], mutual)
    assert_allclose(found["equivalent_attributes"], stats.entropy(np.bincount(y), base=2) / mutual)
    assert_allclose(
        found["joint_entropy"] + mutual, found["class_entropy"] + found["attribute_entropy"]
    )


def test_missing_cells_stop_nothing(case):
    table = case("missing_category")
    found = ml.describe(table.drop(columns="y"), table["y"])
    expected = {"n_rows": 8, "n_numeric": 1, "n_symbolic": 1, "class_entropy": 1}
    assert found[list(expected)].to_dict() == expected
    assert found[["missing_values", "rows_with_missing"]].tolist() == [2 / 16, 2 / 8]
    assert found.notna().all()


def test_a_constant_column_is_reported_and_skipped(case):
    table = case("constant_column")
    found = ml.describe(table[["x", "k"]], table["y"])
    assert found.attrs["constant"] == ["k"]
    assert found["skewness"] == pytest.approx(0.50074, abs=1e-5)
    assert found[MULTIVARIATE].notna().all()


def test_redundant_columns_units_and_offsets_change_no_multivariate_measure():
    X, y = IRIS
    odd = (X * [1e-6, 1, 1e6, 1] + [0, 1e6, 0, 0]).assign(twin=X.iloc[:, 0], flat=0.1, void=np.nan)
    assert_allclose(ml.describe(odd, y)[MULTIVARIATE], ml.describe(X, y)[MULTIVARIATE], rtol=1e-6)


@given(st.integers(0, 10**6))
def test_any_frame_gives_finite_values_or_reasons(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 25)
    columns = {
        "number": rng.normal(size=n),
        "few": pd.array(rng.integers(0, 2, n), dtype="Int64"),
        "infinite": np.where(rng.random(n) < 0.3, np.inf, 1.0),
        "text": rng.choice(["a", "b"], n),
        "category": pd.Categorical(rng.integers(0, 3, n)),
        "date": pd.to_datetime(rng.integers(0, 9, n), unit="D", utc=True),
        7: rng.random(n) < 0.5,
    }
    X = pd.DataFrame(columns).sample(rng.integers(1, 8), axis=1, random_state=seed)
    found = ml.describe(X.mask(rng.random(X.shape) < rng.choice([0, 0.3])), rng.integers(0, 3, n))
    assert set(found.index[~np.isfinite(found)]) == set(found.attrs["undefined"])


def test_rows_and_classes_must_match():
    with pytest.raises(ml.InputError, match="one class for each row"):
        ml.describe(IRIS[0], [1, 2])


@pytest.mark.parametrize(("ours", "theirs"), [("vehicle", "Vehicle"), ("pima", "Diabetes")])
def test_the_bundled_characteristics_agree_with_statlog(corpus, reference, ours, theirs):
    expected = reference("expected").set_index(["data", "quantity"]).loc[f"statlog {theirs}"]
    found = corpus.features.loc[ours, ["sd_ratio", "cancor1", "class_entropy"]]
    assert_allclose(found, expected.loc[["SDratio", "cancor1", "Hc"], "recomputed"], rtol=1e-6)
