"""Texts as embeddings."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.learning.params import check_params
from fewlabel.encoders.base import ColumnEncoder, as_strings
from fewlabel.encoders.cache import embed_once
from fewlabel.encoders.ngrams import NGrams
from fewlabel.encoders.pretrained import Pretrained, frozen

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
NGRAMS = "ngrams"
REMEDY = 'TextEncoder("ngrams"), or --text-model ngrams, needs no download'
MAX_CHARACTERS = 100_000
CHUNK_TEXTS = 512
BATCH_TOKENS = 4096


class TextEncoder(ColumnEncoder):
    """Turns a column of texts into rows of length 1, in which similar texts lie close. An empty text gives zeros.

    A pretrained model reads a long text in up to four windows, and averages them. Its embeddings are cached by content.
    The n-grams read the first 100,000 characters, and learn their 256 axes from the texts that `fit` gets.

    Parameters
    ----------
    model : str or Path, default="sentence-transformers/all-MiniLM-L6-v2"
        The name of a model on the Hugging Face hub, or its folder. The default knows English. "ngrams" takes word and
        character n-grams, which suit any language and need no download.
    device : str, default="auto"
        Where torch computes. "auto" takes a CUDA GPU if there is one.
    progress : bool, default=True
        Whether work that takes over five seconds shows its progress.

    Attributes
    ----------
    model_ : Pretrained or None
        The `name` and `revision` of the pretrained model.

    Examples
    --------
    >>> rows = TextEncoder("ngrams").fit_transform(["the cat sat", "a cat sits", "stocks fell", "stocks rose", None])
    >>> (rows[:4] @ rows[:4].T).argsort()[:, -2].tolist(), bool(rows[4].any())
    ([1, 0, 3, 2], False)
    """

    kind = "text"

    def __init__(self, model: str | Path = DEFAULT_MODEL, *, device: str = "auto", progress: bool = True) -> None:
        self.model = model
        self.device = device
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the model, or learn the n-grams of the texts `X`."""
        check_params(self)
        texts = as_texts(X)
        self._record_input(X)
        self.model_ = None if self.model == NGRAMS else Pretrained.find(self.model, REMEDY)
        self.ngrams_ = None if self.model_ else NGrams(texts)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Texts × width."""
        check_is_fitted(self)
        return self._encode(as_texts(X))

    @property
    def _n_features_out(self) -> int:
        return self._encode([""]).shape[1]

    def _encode(self, texts: list[str]) -> np.ndarray:
        if self.ngrams_:
            return self.ngrams_(texts)
        # Texts of about one length make full batches.
        order = np.argsort([len(text) for text in texts], kind="stable")
        texts, title = [texts[at] for at in order], "Encoding texts" if self.progress else None
        contents = (text.encode() for text in texts)
        key = f"text {self.model_.revision}"  # type: ignore[union-attr]
        rows = embed_once(key, contents, lambda new: self._embed([texts[at] for at in new]), CHUNK_TEXTS, title)
        return rows[order.argsort()]

    def _embed(self, texts: list[str]) -> np.ndarray:
        from fewlabel.encoders.bodies import TextBody, infer

        body = frozen(TextBody, self.model_, self.device)
        windows, owners = body.tokenizer.windows(texts)
        lengths = np.array([len(window) for window in windows])
        sums = np.zeros((len(texts), body.network.config.hidden_size))
        # A batch holds windows of one length, so no time goes to padding, and no text depends on the others.
        for length in np.unique(lengths[lengths > 0]):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, -(-len(alike) * length // BATCH_TOKENS)):
                np.add.at(sums, owners[batch], length * infer(body, np.array([windows[at] for at in batch])))
        return normalize(sums) * np.array([[bool(text)] for text in texts])


def as_texts(X: Any) -> list[str]:
    """The cells of one column, cut to the limit."""
    # Half of a surrogate pair, as a text that was cut inside an emoji has, is no valid UTF-8.
    return [text[:MAX_CHARACTERS].encode(errors="replace").decode() for text in as_strings(X, "texts")]
