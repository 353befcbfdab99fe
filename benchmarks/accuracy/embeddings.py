"""`AutoClassifier` on raw texts and images, beside logistic regression on the same embedding: accuracy in percent.

python -m benchmarks.accuracy.embeddings development | others | images | setfit
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.common import HELD_OUT, keep_labels, load_rows, print_header, print_row
from fewlabel import AutoClassifier, EmbeddingClassifier, ImageEncoder, TextEncoder

PARTS = {
    "development": ["ag_news", "banking77", "customer_reviews", "trec"],
    "others": HELD_OUT["texts"],
    "images": ["cifar10_3k"],
    "setfit": ["ag_news", "customer_reviews", "sst5"],
}
METHODS = ["Logistic regression", "`EmbeddingClassifier`", "Auto, labelled rows alone", "Auto"]
MAX_TEXTS = 2000
N_LABELS = 50
SETFIT_LABELS_PER_CLASS = 8
SEEDS = range(100, 105)


def has_many_classes(y):
    """Whether the usual number of labels cannot cover the classes."""
    return y.max() > N_LABELS


def sample(name):
    """2,000 texts, or all rows if they are images or have many classes."""
    X, y = load_rows(name)
    rows = np.random.default_rng(0).permutation(len(y))
    if X.ndim == 1 and not has_many_classes(y):
        rows = rows[:MAX_TEXTS]
    return X[rows], y[rows]


def draw_labels(y, seed, per_class=None):
    """Mark so many rows of each class. By default, mark fifty at random, or two of each class where that is more."""
    order = np.random.default_rng(seed).permutation(len(y))
    classes = np.unique(y)
    if per_class is None and 2 * len(classes) > N_LABELS:
        per_class = 2

    labeled = order[:N_LABELS]
    if per_class:
        labeled = np.concatenate([order[y[order] == code][:per_class] for code in classes])
    return np.isin(np.arange(len(y)), labeled)


def one_draw(encoder, X, embedding, y, is_labeled):
    """Each method's accuracy on the unlabelled rows, and whether Auto said that those help."""
    visible = keep_labels(y, is_labeled)
    auto = AutoClassifier(encoder=encoder).fit(X, visible)
    predictions = [
        LogisticRegression(C=100, max_iter=1000).fit(embedding[is_labeled], y[is_labeled]).predict(embedding),
        EmbeddingClassifier().fit(embedding, visible).transduction_,
        AutoClassifier(encoder=encoder).fit(X[is_labeled], y[is_labeled]).predict(X),
        auto.transduction_,
    ]
    scores = [100 * np.mean((predicted == y)[~is_labeled]) for predicted in predictions]
    return *scores, auto.verdict_.answer == "help"


def main(part):
    encoder = ImageEncoder(progress=False) if part == "images" else TextEncoder(progress=False)
    per_class = SETFIT_LABELS_PER_CLASS if part == "setfit" else None

    print_header("Dataset", *METHODS, 'Verdicts of "help"')
    means = []
    for name in PARTS[part]:
        X, y = sample(name)
        embedding = encoder.fit_transform(X)
        seeds = SEEDS[:2] if has_many_classes(y) else SEEDS
        draws = [one_draw(encoder, X, embedding, y, draw_labels(y, seed, per_class)) for seed in seeds]
        draws = pd.DataFrame(draws, columns=[*METHODS, "help"])
        means.append(draws[METHODS].mean())
        print_row(name, *means[-1].round(1), f"{draws['help'].sum()} of {len(draws)}")
    print_row("Mean", *np.mean(means, axis=0).round(1), "")


if __name__ == "__main__":
    main(sys.argv[1])
