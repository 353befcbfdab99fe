"""Image files and arrays as upright RGB squares."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from fewlabel.core.errors import InputError

MAX_PIXELS = 80_000_000
MAX_BYTES = 1_000_000_000
# Formats that Pillow decodes by itself. It would hand EPS to another program.
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM")
Source = Path | np.ndarray


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """A file whose header was read and checked. Whatever goes wrong with it in the block names it."""
    too_large = f"the image {path} is too large: the limits are {MAX_PIXELS:,} pixels and {MAX_BYTES / 1e9:g} GB"
    if not path.is_file():
        raise InputError(f"the image {path} does not exist, or is no file")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS or path.stat().st_size > MAX_BYTES:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except Image.UnidentifiedImageError:
        raise InputError(f"the image {path} is damaged, or is none of {', '.join(FORMATS)}") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"the image {path} cannot be read: {error}") from None


def longer_side(source: Source) -> int:
    """In pixels. Of a file, only the header is read."""
    if isinstance(source, np.ndarray):
        return max(source.shape[:2])
    with opened(source) as image:
        return max(image.size)


def as_square(source: Source, side: int) -> np.ndarray:
    """Side × side × 3 in [0, 1]. The whole image is squeezed in, so that nothing at its edges is lost."""
    if isinstance(source, np.ndarray):
        return _resized(Image.fromarray(source), side)
    with opened(source) as image:
        image.draft(None, (2 * side, 2 * side))  # A large JPEG decodes much faster at a fraction of its size.
        return _resized(ImageOps.exif_transpose(image), side)


def _resized(image: Image.Image, side: int) -> np.ndarray:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255.
        values = np.asarray(image)
        image = Image.fromarray(as_bytes(values, *full_range(values)))
    if image.has_transparency_data:
        # On grey, both dark and light drawings show.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC), np.float32) / 255


def full_range(values: np.ndarray) -> tuple[float, float]:
    """Black and white: from 0, or the least value if negative, to the first of 1, 255, 1,023… that holds them all.

    A 12-bit camera fills a sixteenth of a 16-bit file, and would look black on the range of its type.

    >>> full_range(np.array([0.2, 0.7])), full_range(np.array([0, 16])), full_range(np.array([9, 4000]))
    ((0.0, 1.0), (0.0, 16.0), (0.0, 4095.0))
    """
    if values.dtype == np.uint8 and values.max() > 1:
        return 0.0, 255.0
    finite = np.isfinite(values)
    low, high = (float(extreme(values, where=finite, initial=0)) for extreme in (np.min, np.max))
    if low < 0 or 1 < high < 128:
        return low, high
    return 0.0, next((2.0**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if high < 2**bits), high)


def as_bytes(values: np.ndarray, black: float, white: float) -> np.ndarray:
    """Values from `black` to `white` as 0 to 255. A missing one is black."""
    if values.dtype == np.uint8 and (black, white) == (0, 255):
        return values
    return np.nan_to_num((values - black) * (255 / (white - black))).clip(0, 255).round().astype(np.uint8)
