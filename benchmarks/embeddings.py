"""`AutoClassifier` on raw texts and images, beside logistic regression on the same embedding.

python benchmarks/embeddings.py development|others|images|setfit
"""

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression

from fewlabel import AutoClassifier, EmbeddingClassifier, ImageEncoder, TextEncoder
from fewlabel.data.catalogue import load_dataset

PARTS = {
    "development": ["ag_news", "banking77", "customer_reviews", "trec"],
    "others": [
        "clinc150", "election_tweets", "newsgroups20", "reuters_r8", "slovene_opinions", "sms_spam", "sst5",
        "youtube_spam",
    ],
    "images": ["cifar10_3k"],
    "setfit": ["ag_news", "customer_reviews", "sst5"],
}  # fmt: skip
N_LABELS, N_DRAWS = 50, 5


def sample(name):
    """2,000 rows, or all if there are many classes, and all images."""
    table = load_dataset(name)
    y = table.y.cat.codes.to_numpy()
    X = table.X.to_numpy().reshape(-1, *table.image_shape) if table.image_shape else table.X["text"].to_numpy(object)
    rows = np.random.default_rng(0).permutation(len(y))[: None if table.image_shape or y.max() > N_LABELS else 2000]
    return X[rows], y[rows]


def draw(y, seed, per_class):
    """Fifty rows at random, or two of each class where that is more."""
    order, classes = np.random.default_rng(seed).permutation(len(y)), np.unique(y)
    per_class = per_class or 2 * (2 * len(classes) > N_LABELS)
    return np.concatenate([order[y[order] == k][:per_class] for k in classes]) if per_class else order[:N_LABELS]


def main(part):
    print("dataset, logistic regression, Auto's supervised blend, EmbeddingClassifier, Auto, verdicts of help")
    means = []
    for name in PARTS[part]:
        X, y = sample(name)
        encoder = (ImageEncoder if part == "images" else TextEncoder)(progress=False)
        rows, scores, helps = encoder.fit_transform(X), [], 0
        for seed in range(100, 100 + (2 if y.max() > N_LABELS else N_DRAWS)):
            known = np.isin(np.arange(len(y)), draw(y, seed, 8 if part == "setfit" else 0))
            partial = np.where(known, y, np.nan)
            auto = AutoClassifier(encoder=encoder).fit(X, partial)
            predictions = [
                LogisticRegression(C=100, max_iter=1000).fit(rows[known], y[known]).predict(rows),
                auto.predict_supervised(X),
                EmbeddingClassifier().fit(rows, partial).transduction_,
                auto.transduction_,
            ]
            scores.append([100 * np.mean((own == y)[~known]) for own in predictions])
            helps += auto.verdict_.answer == "help"
        means.append(np.mean(scores, axis=0))
        print(name, *means[-1].round(1), f"{helps} of {len(scores)}", sep=", ", flush=True)
    print("mean", *np.mean(means, axis=0).round(1), sep=", ")


if __name__ == "__main__":
    main(sys.argv[1])
