"""Images as embeddings."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Count, check_params
from fewlabel.encoders import hog
from fewlabel.encoders.base import ColumnEncoder, as_strings
from fewlabel.encoders.cache import embed_once
from fewlabel.encoders.pixels import Source, as_bytes, as_square, full_range, longer_side, opened
from fewlabel.encoders.pretrained import Pretrained, frozen

DEFAULT_MODEL = "facebook/dinov2-small"
HOG = "hog"
REMEDY = 'ImageEncoder("hog"), or --image-model hog, needs no download'
SIZE = 224
BATCH_IMAGES = 16


class ImageEncoder(ColumnEncoder):
    """Turns images into rows of length 1, in which similar images lie close. An empty path gives zeros.

    `X` is a column of paths, an array of images × height × width (× channels), or a list of such images. Files are
    turned upright by their EXIF tag, and may be grey, transparent or of 16 bits. Embeddings are cached by content.

    Parameters
    ----------
    model : str or Path, default="facebook/dinov2-small"
        The name of a backbone on the Hugging Face hub, or its folder. "hog" takes histograms of oriented gradients,
        which need no download, and suit centred shapes rather than photographs.
    size : int, default=None
        The side of the square that a backbone sees. By default 224, or 112 if no image is larger than that.
    image_shape : tuple of int, default=None
        (height, width) or (height, width, channels), if the columns of `X` are pixels in that order.
    device : str, default="auto"
        Where torch computes. "auto" takes a CUDA GPU if there is one.
    progress : bool, default=True
        Whether work that takes over five seconds shows its progress.

    Attributes
    ----------
    model_ : Pretrained or None
        The `name` and `revision` of the pretrained model.
    size_ : int
        The side in use.
    range_ : tuple or None
        The values of black and white in arrays.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> ImageEncoder("hog").fit_transform(load_digits().images[:5]).shape
    (5, 480)
    """

    kind = "image"

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        size: Annotated[int, Field(ge=16, le=1024)] | None = None,
        image_shape: Sequence[Count] | None = None,
        device: str = "auto",
        progress: bool = True,
    ) -> None:
        self.model = model
        self.size = size
        self.image_shape = image_shape
        self.device = device
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the header of each image, and find the model."""
        check_params(self)
        sources = [source for source in _as_sources(X, self.image_shape) if source is not None]
        self._record_input(X)
        self.largest_ = largest = max(map(longer_side, sources), default=SIZE)
        extremes = [_extremes(source) for source in sources if isinstance(source, np.ndarray)]
        self.range_ = full_range(np.concatenate(extremes)) if extremes else None
        self.model_ = None if self.model == HOG else Pretrained.find(self.model, REMEDY)
        self.size_ = (self.size or (SIZE if largest > SIZE // 2 else SIZE // 2)) if self.model_ else hog.SIDE
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Images × width."""
        check_is_fitted(self)
        return self._encode(_as_sources(X, self.image_shape))

    @property
    def _n_features_out(self) -> int:
        return self._encode([None]).shape[1]

    def _encode(self, given: list[Source | None]) -> np.ndarray:
        sources = list(map(self._in_bytes, given))
        key, title = f"image {self.model_.revision if self.model_ else HOG} {self.size_}", "Encoding images"
        rows = embed_once(
            key,
            map(_content, sources),
            lambda new: self._embed(np.array([as_square(sources[at], self.size_) for at in new])),
            BATCH_IMAGES,
            title if self.progress else None,
        )
        return rows * np.array([[source is not None] for source in given])

    def pixels(self, X: Any, side: int) -> np.ndarray:
        """Images × side × side × 3, in [0, 1]."""
        return np.array([as_square(self._in_bytes(source), side) for source in _as_sources(X, self.image_shape)])

    def _in_bytes(self, source: Source | None) -> Source:
        if source is None:
            return np.zeros((1, 1), np.uint8)
        return source if isinstance(source, Path) else as_bytes(source, *(self.range_ or full_range(source)))

    def _embed(self, images: np.ndarray) -> np.ndarray:
        if self.model_ is None:
            return hog.hog(images)
        from fewlabel.encoders.bodies import ImageBody, infer

        return infer(frozen(ImageBody, self.model_, self.device), images.transpose(0, 3, 1, 2))


def _as_sources(X: Any, shape: Sequence[int] | None) -> list[Source | None]:
    if isinstance(X, str | Path):
        raise InputError(f"X must be a column of paths, not one path; read_table({str(X)!r}) lists a folder's images")
    cells = X if isinstance(X, list | tuple) else np.asarray(X)
    if shape and np.shape(cells)[1:] == (math.prod(shape),):
        cells = np.reshape(cells, (-1, *shape))
    if isinstance(cells, np.ndarray) and cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if any(np.ndim(cell) for cell in cells):
        return [_as_array(cell) for cell in cells]
    return [Path(path).expanduser() if path else None for path in as_strings(cells, "paths")]


def _as_array(cell: Any) -> np.ndarray:
    image = np.asarray(cell)
    if image.dtype.kind not in "biuf" or not image.size or image.ndim not in (2, 3) or (*image.shape, 1)[2] > 4:
        raise InputError(
            "an image must be a path, or numbers of height × width (× at most 4 channels), and X holds one of shape "
            f"{image.shape} and type {image.dtype}"
        )
    return image[..., 0] if image.shape[2:] == (1,) else image


def _extremes(image: np.ndarray) -> np.ndarray:
    finite = np.isfinite(image) if image.dtype.kind == "f" else True
    return np.array([image.min(where=finite, initial=0), image.max(where=finite, initial=0)], image.dtype)


def _content(source: Source) -> bytes:
    if isinstance(source, np.ndarray):
        return str(source.shape).encode() + source.tobytes()
    with opened(source), source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
