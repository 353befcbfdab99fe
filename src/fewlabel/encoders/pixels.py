"""Read images, given as files, Pillow's objects or arrays, as upright RGB squares."""

import hashlib
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from fewlabel.core.errors import InputError, some_of
from fewlabel.core.file_names import path_as_text
from fewlabel.encoders.brightness import Range, as_bytes, extremes, full_range

Source = Path | Image.Image | np.ndarray

MAX_PIXELS = 80_000_000
MAX_BYTES = 1_000_000_000
# Each page costs as much as an image.
MAX_PAGES = 256
# Formats that Pillow decodes by itself. It would hand EPS to another program.
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM")
# The TIFF tag whose bits mark a page as a thumbnail (1) or a mask (4) of another page.
SUBFILE_TYPE_TAG = 254
THUMBNAIL_OR_MASK = 0b101
# What Pillow's decoders raise for a damaged file.
DECODING_ERRORS = (OSError, EOFError, LookupError, SyntaxError, TypeError, ValueError, struct.error)


class UnreadableImage(InputError):
    """One image cannot be used. The message names it."""


@contextmanager
def open_image(source: Path | Image.Image) -> Iterator[Image.Image]:
    """Open an image and check its size. Any failure to decode it in the block becomes an `UnreadableImage`."""
    name = name_of(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            if isinstance(source, Image.Image):
                yield source
            elif not source.is_file():
                raise UnreadableImage(f"the image {name} does not exist, or is no file")
            else:
                with Image.open(source, formats=FORMATS) as image:
                    if image.width * image.height > MAX_PIXELS or source.stat().st_size > MAX_BYTES:
                        raise Image.DecompressionBombError
                    yield image
    except UnreadableImage:
        raise
    except Image.DecompressionBombError:
        limits = f"{MAX_PIXELS:,} pixels, {MAX_PAGES} pages and {MAX_BYTES / 1e9:g} GB"
        raise UnreadableImage(f"the image {name} is too large: the limits are {limits}") from None
    except Image.UnidentifiedImageError:
        raise UnreadableImage(f"the image {name} is damaged, or is none of {', '.join(FORMATS)}") from None
    except DECODING_ERRORS as error:
        raise UnreadableImage(f"the image {name} cannot be read ({error})") from None


def name_of(source: Source) -> str:
    """How a message names an image."""
    path = source if isinstance(source, Path) else getattr(source, "filename", None)
    return path_as_text(path) if path else "in memory"


@contextmanager
def naming_all_unreadable(sources: Sequence[Source]) -> Iterator[None]:
    """If the block meets an image that cannot be read, try all `sources`, and name the bad ones in one refusal."""
    try:
        yield
    except UnreadableImage:
        faults = list(dict.fromkeys(filter(None, map(_fault, sources))))
        if len(faults) < 2:
            raise
        cause = f"{len(faults):,} images cannot be used: {some_of(faults)}"
        raise InputError(cause, remedy="mend or remove them") from None


def _fault(source: Source) -> str | None:
    try:
        as_squares(source, side=1, value_range=None)
    except UnreadableImage as error:
        return str(error)
    return None


def measure(sources: Sequence[Source]) -> tuple[int, Range | None]:
    """The longest side of any image, and the common range of all arrays and all pages that have more than 8 bits.

    Of any other page, only the header is read.
    """
    sides: list[int] = []
    bounds = []
    for source in sources:
        if isinstance(source, np.ndarray):
            sides += source.shape[:2]
            bounds.append(extremes(source))
            continue
        with open_image(source) as image:
            sides += image.size
            bounds += [extremes(np.asarray(page)) for page in _pages(image) if _is_deep(page)]

    value_range = full_range(np.concatenate(bounds)) if bounds else None
    return max(sides, default=0), value_range


def content(source: Source) -> bytes:
    """Bytes that differ between any two images that look different."""
    if isinstance(source, np.ndarray):
        return f"{source.shape} {source.dtype}".encode() + source.tobytes()
    with open_image(source) as image:
        if isinstance(source, Path):
            with source.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()

        digest = hashlib.sha256()
        for page in _pages(image):
            upright = ImageOps.exif_transpose(page)
            digest.update(content(np.asarray(upright if _is_deep(page) else _in_rgb(upright))))
        return digest.digest()


def as_squares(source: Source, side: int, value_range: Range | None) -> list[np.ndarray]:
    """Each page of an image as side × side × 3 in [0, 1]. It is squeezed in whole, so nothing at its edges is lost.

    `value_range` is the scale of arrays, and of pages that have more than 8 bits.
    """
    if isinstance(source, np.ndarray):
        return [_square_of_values(source, side, value_range)]

    squares = []
    with open_image(source) as image:
        if isinstance(source, Path):
            image.draft(None, (2 * side, 2 * side))  # A large JPEG decodes much faster at a fraction of its size.
        for page in _pages(image):
            upright = ImageOps.exif_transpose(page)
            if _is_deep(upright):
                squares.append(_square_of_values(np.asarray(upright), side, value_range))
            else:
                squares.append(_square(upright, side))
    return squares


def as_square(source: Source, side: int) -> np.ndarray:
    """The first page of an image on a scale of its own, for a person to look at."""
    _, value_range = measure([source])
    return as_squares(source, side, value_range)[0]


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    """The pages of a TIFF, the frames of an animation, or the one picture of any other image."""
    # The further pictures in a camera's JPEG, which Pillow calls MPO, are previews and depth maps.
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        yield image
        return

    shown_page = image.tell()
    try:
        for number, page in enumerate(ImageSequence.Iterator(image)):
            if number == MAX_PAGES or page.width * page.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            subfile_type = getattr(page, "tag_v2", {}).get(SUBFILE_TYPE_TAG, 0)
            if number == 0 or not subfile_type & THUMBNAIL_OR_MASK:
                yield page
    finally:
        image.seek(shown_page)  # The object may be the user's.


def _is_deep(page: Image.Image) -> bool:
    """Whether a page has more than 8 bits, which Pillow would clip at 255."""
    return page.mode.startswith(("I", "F"))


def _square_of_values(values: np.ndarray, side: int, value_range: Range | None) -> np.ndarray:
    in_bytes, share_of_white = as_bytes(values, value_range)
    return share_of_white * _square(Image.fromarray(in_bytes), side)


def _square(page: Image.Image, side: int) -> np.ndarray:
    resized = _in_rgb(page).resize((side, side), Image.Resampling.BICUBIC)
    return np.asarray(resized, np.float32) / 255


def _in_rgb(page: Image.Image) -> Image.Image:
    if page.has_transparency_data:
        # On grey, both dark and light drawings show.
        page = Image.alpha_composite(Image.new("RGBA", page.size, "grey"), page.convert("RGBA"))
    return page.convert("RGB")
