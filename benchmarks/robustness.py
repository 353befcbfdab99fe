"""What four changes to a table that carry no information cost each estimator, with 40 labels and default settings.

python benchmarks/robustness.py
"""

import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score

import fewlabel
from fewlabel.data.catalogue import load_dataset

CLASSIFIERS = (
    "PCTClassifier PCTForestClassifier KNeighborsClassifier LabelPropagation HarmonicFunction PoissonLearning MinCut "
    "SelfTrainingClassifier PropagateThenTrain GaussianMixtureClassifier NaiveBayesEM ClusterThenLabel S3VM GCN "
    "DeepClassifier AutoClassifier"
)
REGRESSORS = (
    "PCTRegressor PCTForestRegressor KNeighborsRegressor HarmonicRegressor SelfTrainingRegressor GCNRegressor "
    "AutoRegressor"
)
TABLES = {"wine": CLASSIFIERS, "breast_cancer": CLASSIFIERS, "phoneme": CLASSIFIERS, "satimage": CLASSIFIERS}
TABLES |= {"concrete": REGRESSORS}
N_ROWS, N_LABELS, N_DRAWS = 400, 40, 3


def forms(X, rng):
    with_site = X.assign(site=rng.integers(60, size=len(X)).astype(str))
    yield "plain", X
    yield "1% at -9999", X.mask(rng.random(X.shape) < 0.01, -9999)
    yield "category of 60", with_site
    yield "its dummies", pd.get_dummies(with_site)
    yield "CSR", sparse.csr_array(X)


def scores(table, names, seed):
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(table.y))[:N_ROWS]
    y = table.y.iloc[rows]
    truth = pd.factorize(y)[0] if y.dtype == "category" else y.to_numpy()
    for form, X in forms(table.X.iloc[rows], rng):
        for name in names.split():
            model = getattr(fewlabel, name)()
            model.set_params(**{key: seed for key in model.get_params() if key == "random_state"})
            try:
                model.fit(X, np.where(np.arange(len(rows)) < N_LABELS, truth, np.nan))
            except fewlabel.NotApplicable:
                continue
            metric = accuracy_score if is_classifier(model) else r2_score
            yield name, form, metric(truth[N_LABELS:], model.predict(X)[N_LABELS:])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for dataset, names in TABLES.items():
        table = load_dataset(dataset)
        found = pd.DataFrame([row for seed in range(N_DRAWS) for row in scores(table, names, seed)])
        means = found.pivot_table(2, 0, 1, sort=False).rename_axis(index=None, columns=dataset)
        print(means.sub(means["plain"], axis=0).assign(plain=means["plain"]).round(3), "\n", flush=True)
