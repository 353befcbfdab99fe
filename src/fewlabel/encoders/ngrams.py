"""Texts as their words and runs of characters, which takes no model and suits any language."""

import unicodedata

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

N_BUCKETS = 2**18
MAX_FEATURES = 30_000
MAX_FITTED_TEXTS = 10_000
WIDTH = 256


class NGrams:
    """Latent semantic analysis of the tf-idf of words, pairs of words, and runs of 2 to 4 characters.

    It learns from `texts`, and encodes by calling. Words and characters weigh the same. An n-gram that only one text
    has links no two texts, and is left out.
    """

    def __init__(self, texts: list[str]) -> None:
        distinct = sorted(set(texts))
        counts = _count(distinct[:: -(-len(distinct) // MAX_FITTED_TEXTS)])
        self.kept = [_commonest(own) for own in counts]
        self.weights = [
            TfidfTransformer(sublinear_tf=True).fit(own[:, kept]) for own, kept in zip(counts, self.kept, strict=True)
        ]
        rows = self._weigh(counts)
        _, strengths, axes = randomized_svd(rows, min(WIDTH, *rows.shape), n_iter=2, random_state=0)
        self.axes = np.ascontiguousarray(axes[strengths >= 1e-3 * strengths[0]].T)

    def __call__(self, texts: list[str]) -> np.ndarray:
        """Texts × at most 256 numbers."""
        return normalize((self._weigh(_count(texts)) @ self.axes).astype(np.float64))

    def _weigh(self, counts: list[sparse.csr_matrix]) -> sparse.csr_matrix:
        parts = zip(self.weights, counts, self.kept, strict=True)
        return sparse.hstack([weights.transform(own[:, kept]) for weights, own, kept in parts], format="csr")


def _count(texts: list[str]) -> list[sparse.csr_matrix]:
    """The counts of word n-grams, and of character n-grams. The latter are summed over each text's distinct words."""
    texts = [unicodedata.normalize("NFKC", text).casefold() for text in texts]
    options = {"n_features": N_BUCKETS, "alternate_sign": False, "norm": None, "lowercase": False, "dtype": np.float32}
    words = HashingVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **options).transform(texts)
    # A word is cut up once, however often it occurs.
    vocabulary = {"": 0}
    tokens = [[vocabulary.setdefault(word, len(vocabulary)) for word in text.split()] for text in texts]
    starts, columns = np.cumsum([0, *map(len, tokens)]), np.array([at for own in tokens for at in own], dtype=int)
    uses = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(vocabulary)))
    return [words, uses @ HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), **options).transform(vocabulary)]


def _commonest(counts: sparse.csr_matrix) -> np.ndarray:
    n_texts = np.bincount(counts.indices, minlength=N_BUCKETS)
    n_shared = np.clip((n_texts >= min(2, n_texts.max() or 1)).sum(), 1, MAX_FEATURES)
    return np.sort(np.argsort(-n_texts, kind="stable")[:n_shared])
