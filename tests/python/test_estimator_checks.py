"""Both estimators behave as scikit-learn expects of any."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from fisherline import LinearDiscriminantAnalysis, RobustLDA

BOTH = pytest.mark.parametrize("estimator", [LinearDiscriminantAnalysis(), RobustLDA()], ids=repr)


@estimator_checks.parametrize_with_checks(
    [
        LinearDiscriminantAnalysis(),
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
        LinearDiscriminantAnalysis(shrinkage="oas"),
        RobustLDA(),
    ]
)
def test_common_checks(estimator, check):
    check(estimator)


@BOTH
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
def test_column_names(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (LinearDiscriminantAnalysis(), {"shrinkage": [None, "oas", 0.5]}),
        (RobustLDA(), {"repair": ["auto", "off"]}),
    ],
)
def test_grid_search_over_a_pipeline_in_two_processes(estimator, grid):
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), estimator).set_output(transform="pandas")
    grid = {f"{pipeline.steps[1][0]}__{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2).fit(X, y)
    assert search.best_score_ > 0.9
    assert isinstance(search.transform(X), pd.DataFrame)


@BOTH
def test_a_pickle_goes_on_learning_like_the_original(estimator):
    X, y = load_wine(return_X_y=True)
    model = clone(estimator).fit(X[::2], y[::2])
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(
        copy.partial_fit(X[1::2], y[1::2]).predict_proba(X),
        model.partial_fit(X[1::2], y[1::2]).predict_proba(X),
    )
