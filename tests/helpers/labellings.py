"""The optimum of the S3VM objective on a tiny problem, by one standard SVM for each labelling."""

from itertools import product

import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC


def tiny_problem(seed, n_labeled=4, n_unlabeled=8):
    """Two overlapping blobs with a total variance of 1, and the signs of the first rows."""
    signs = np.resize([-1, 1], n_labeled + n_unlabeled)
    X = np.random.default_rng(seed).normal(size=(len(signs), 2)) + signs[:, None]
    return X / np.sqrt(X.var(axis=0).sum()), np.where(np.arange(len(X)) < n_labeled, signs, np.nan)


def objective(f, norm, y, lambda1, lambda2):
    labeled = ~np.isnan(y)
    return (1 - y * f)[labeled].clip(0).sum() + lambda1 * norm + lambda2 * (1 - abs(f[~labeled])).clip(0).sum()


def best_objective(X, y, kernel, lambda1, lambda2):
    K, unlabeled = pairwise_kernels(X, metric=kernel, filter_params=True, gamma=1), np.isnan(y)
    signs, values = y.copy(), []
    for guess in product([-1, 1], repeat=unlabeled.sum()):
        signs[unlabeled] = guess
        svm = SVC(C=1 / (2 * lambda1), kernel="precomputed", tol=1e-5).fit(K, signs, np.where(unlabeled, lambda2, 1))
        alpha, kernels = svm.dual_coef_[0], K[:, svm.support_]
        f = kernels @ alpha + svm.intercept_
        values.append(objective(f, alpha @ kernels[svm.support_] @ alpha, y, lambda1, lambda2))
    return min(values)
