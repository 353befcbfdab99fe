"""Texts as their words and runs of characters, which takes no model and suits any language."""

import math
import unicodedata

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

N_BUCKETS = 2**18
# These two limits keep the time of the singular value decomposition at some seconds.
MAX_FEATURES = 30_000
MAX_FITTED_TEXTS = 10_000
WIDTH = 256
# An axis that is weaker than this share of the strongest holds only rounding errors.
MIN_STRENGTH = 1e-3

_COUNTING = {"n_features": N_BUCKETS, "alternate_sign": False, "norm": None, "lowercase": False, "dtype": np.float32}


class NGrams:
    """Latent semantic analysis of the tf-idf of words, pairs of words, and runs of 2 to 4 characters.

    It learns from `texts`, and encodes by calling. Words and characters weigh the same. An n-gram that only one text
    has links no two texts, and is left out.
    """

    def __init__(self, texts: list[str]) -> None:
        distinct = sorted(set(texts))
        step = math.ceil(len(distinct) / MAX_FITTED_TEXTS)
        all_counts = _count(distinct[::step])

        self.kept = [_commonest(counts) for counts in all_counts]
        self.weights = [
            TfidfTransformer(sublinear_tf=True).fit(counts[:, kept])
            for counts, kept in zip(all_counts, self.kept, strict=True)
        ]

        rows = self._weigh(all_counts)
        _, strengths, axes = randomized_svd(rows, min(WIDTH, *rows.shape), n_iter=2, random_state=0)
        self.axes = np.ascontiguousarray(axes[strengths >= MIN_STRENGTH * strengths[0]].T)

    def __call__(self, texts: list[str]) -> np.ndarray:
        """The embeddings, as texts × at most 256 numbers."""
        rows = self._weigh(_count(texts)) @ self.axes
        return normalize(rows.astype(np.float64))

    def _weigh(self, all_counts: list[sparse.csr_matrix]) -> sparse.csr_matrix:
        """Weigh the kept n-grams by tf-idf, with those of words and of characters side by side."""
        parts = zip(self.weights, all_counts, self.kept, strict=True)
        return sparse.hstack([weights.transform(counts[:, kept]) for weights, counts, kept in parts], format="csr")


def _count(texts: list[str]) -> list[sparse.csr_matrix]:
    """The counts of word n-grams, and those of character n-grams."""
    texts = [unicodedata.normalize("NFKC", text).casefold() for text in texts]
    words = HashingVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **_COUNTING).transform(texts)
    return [words, _count_characters(texts)]


def _count_characters(texts: list[str]) -> sparse.csr_matrix:
    """The counts of runs of characters within words. A word is cut up once, however often it occurs."""
    vocabulary = {"": 0}
    columns: list[int] = []
    starts = [0]
    for text in texts:
        columns += [vocabulary.setdefault(word, len(vocabulary)) for word in text.split()]
        starts.append(len(columns))

    uses = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(vocabulary)))
    runs_of_word = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), **_COUNTING).transform(vocabulary)
    return uses @ runs_of_word


def _commonest(counts: sparse.csr_matrix) -> np.ndarray:
    """The columns of the commonest n-grams that two or more texts share or, if none is shared, that occur at all."""
    n_texts = np.bincount(counts.indices, minlength=N_BUCKETS)
    min_texts = 2 if n_texts.max() >= 2 else 1
    n_kept = np.clip((n_texts >= min_texts).sum(), 1, MAX_FEATURES)
    return np.sort(np.argsort(-n_texts, kind="stable")[:n_kept])
