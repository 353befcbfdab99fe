"""One round of self-training for the classes of a network's nodes. The recipe is ours.

A ridge regression learns the process's surest predictions, on the principal components of the weighted dense feature
sets. Its estimates get the share

    clip((κ − 0.4) / 0.2, 0, 1) · 50k / (50k + n),    κ = (accuracy − majority share) / (1 − majority share),

for k classes and n labels, with the process's leave-one-out accuracy. So weak predictions teach nothing, and many
labels need no help.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from fewlabel.methods.multiview.kernels import NamedFeatures
from fewlabel.methods.multiview.process import MultiViewProcess
from fewlabel.methods.multiview.summaries import components

# The values below were chosen on the networks that docs/nodes.md marks.
# Self-training starts to count at the first skill κ, and counts in full at the second.
SKILL_RANGE = (0.4, 0.6)
# With so many labels a class, the process and the ridge regression count the same.
EVEN_LABELS_PER_CLASS = 50
N_COMPONENTS = 96
# A wider feature set, such as words in a dense array, is represented by its summary.
MAX_WIDTH = 256
# The share of each predicted class that is learnt from, and the real labels' share of the rows' weights.
SUREST_SHARE = 0.6
LABELS_WEIGHT = 0.2
# The ridge penalty, times the number of classes, for features and rows' weights that both sum to 1.
PENALTY = 0.1


def self_trained(
    process: MultiViewProcess, feature_sets: Sequence[NamedFeatures], labeled: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Estimate the one-hot `labels` of all nodes: by the `process` and, where it has skill, by what it teaches."""
    estimates = process.predict([features.rows for features in feature_sets])
    share = _share(process.left_out, labels)
    taught = _surest(estimates, labeled)
    dense = _weighted_dense_features(process, feature_sets)
    if not (share and len(taught) and dense):
        return estimates

    X = components(np.hstack(dense), N_COMPONENTS).astype(float)
    X /= np.sqrt(X.var(axis=0).sum())
    n_classes = labels.shape[1]
    targets = np.vstack([labels, np.eye(n_classes)[estimates[taught].argmax(axis=1)]])
    counts = [len(labeled), len(taught)]
    weights = np.repeat(np.divide([LABELS_WEIGHT, 1 - LABELS_WEIGHT], counts), counts)
    ridge = Ridge(PENALTY / n_classes).fit(X[np.append(labeled, taught)], targets, weights)

    # The softmax's temperature was fitted to the process, so the mixture gets its spread.
    mixed = (1 - share) * estimates + share * ridge.predict(X)
    return mixed * estimates.std() / mixed.std()


def _share(left_out: np.ndarray, labels: np.ndarray) -> float:
    """The share of the self-trained estimates, by the formula above."""
    n_labeled, n_classes = labels.shape
    majority = labels.mean(axis=0).max()
    if majority == 1:
        return 0.0
    accuracy = np.mean(left_out.argmax(axis=1) == labels.argmax(axis=1))
    skill = (accuracy - majority) / (1 - majority)
    n_even = EVEN_LABELS_PER_CLASS * n_classes
    return float(np.interp(skill, SKILL_RANGE, (0, 1)) * n_even / (n_even + n_labeled))


def _surest(estimates: np.ndarray, labeled: np.ndarray) -> np.ndarray:
    """The positions of the unlabelled nodes whose estimates are the highest of their predicted class."""
    predicted = estimates.argmax(axis=1)
    predicted[labeled] = -1
    is_sure = np.zeros(len(estimates), bool)
    for code in np.unique(predicted[predicted >= 0]):
        is_member = predicted == code
        is_sure |= is_member & (estimates[:, code] >= np.quantile(estimates[is_member, code], 1 - SUREST_SHARE))
    return np.flatnonzero(is_sure)


def _weighted_dense_features(process: MultiViewProcess, feature_sets: Sequence[NamedFeatures]) -> list[np.ndarray]:
    """The narrow, dense feature sets with a linear kernel, scaled so that their inner products are its weighted one."""
    scaled = []
    for features, fitted, weights in zip(feature_sets, process.kernels, process.kernel_weights, strict=True):
        if sparse.issparse(features.rows) or features.rows.shape[1] > MAX_WIDTH:
            continue
        for kernel, weight in zip(fitted.kernels, weights, strict=True):
            if kernel.name == "linear":
                scaled.append((np.sqrt(weight / kernel.variance) * features.rows).astype(np.float32))
    return scaled
