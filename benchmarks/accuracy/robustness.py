"""What four changes to a table that carry no information cost each estimator, with 40 labels and default settings.

python -m benchmarks.accuracy.robustness
"""

import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score

import fewlabel
from benchmarks.common import first_labels
from fewlabel.data.catalogue import load_dataset

CLASSIFIERS = [
    "PCTClassifier", "PCTForestClassifier", "KNeighborsClassifier", "LabelPropagation", "HarmonicFunction",
    "PoissonLearning", "MinCut", "SelfTrainingClassifier", "PropagateThenTrain", "GaussianMixtureClassifier",
    "NaiveBayesEM", "ClusterThenLabel", "S3VM", "GCN", "DeepClassifier", "AutoClassifier",
]  # fmt: skip
REGRESSORS = [
    "PCTRegressor", "PCTForestRegressor", "KNeighborsRegressor", "HarmonicRegressor", "SelfTrainingRegressor",
    "GCNRegressor", "AutoRegressor",
]  # fmt: skip
TABLES = {
    "wine": CLASSIFIERS,
    "breast_cancer": CLASSIFIERS,
    "phoneme": CLASSIFIERS,
    "satimage": CLASSIFIERS,
    "concrete": REGRESSORS,
}
N_ROWS = 400
N_LABELS = 40
N_DRAWS = 3


def forms(X, rng):
    """Yield the table as it is and after each change, with the change's name."""
    with_site = X.assign(site=rng.integers(60, size=len(X)).astype(str))
    yield "plain", X
    yield "1% at -9999", X.mask(rng.random(X.shape) < 0.01, -9999)
    yield "category of 60", with_site
    yield "its dummies", pd.get_dummies(with_site)
    yield "CSR", sparse.csr_array(X)


def scores(table, names, seed):
    """Yield the estimator, the form of the table, and the score on the unlabelled rows, for one draw."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(table.y))[:N_ROWS]
    y = table.y.iloc[rows]
    truth = pd.factorize(y)[0] if y.dtype == "category" else y.to_numpy()
    for form, X in forms(table.X.iloc[rows], rng):
        for name in names:
            model = getattr(fewlabel, name)()
            if "random_state" in model.get_params():
                model.set_params(random_state=seed)
            try:
                model.fit(X, first_labels(truth, N_LABELS))
            except fewlabel.NotApplicable:
                continue
            metric = accuracy_score if is_classifier(model) else r2_score
            yield name, form, metric(truth[N_LABELS:], model.predict(X)[N_LABELS:])


def main():
    warnings.simplefilter("ignore")
    for dataset, names in TABLES.items():
        table = load_dataset(dataset)
        rows = [row for seed in range(N_DRAWS) for row in scores(table, names, seed)]
        draws = pd.DataFrame(rows, columns=["estimator", "form", "score"])
        means = draws.pivot_table("score", "estimator", "form", sort=False).rename_axis(index=None, columns=dataset)
        changes = means.sub(means["plain"], axis=0)
        print(changes.assign(plain=means["plain"]).round(3), "\n", flush=True)


if __name__ == "__main__":
    main()
