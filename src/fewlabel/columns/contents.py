"""Tell what a column of strings holds: paths of images, molecules, free text, or just categories."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".jpe", ".jif", ".pjpeg", ".pjp"),
    *(".png", ".apng", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm", ".pbm", ".pnm"),
)
MAX_CATEGORIES = 50
MIN_TEXTS = 5
MIN_WORDS = 3
N_SAMPLED = 200

_SMILES = re.compile(r"(?:\[[^\[\]\s]+\]|Br|Cl|[BCNOPSFIbcnops\d%=#$:/\\().*+-])+")
# Codes such as C12 or NO are SMILES too, but have no branch, bond or closed aromatic ring.
_STRUCTURE = re.compile(r"[=#\[]|\([A-Za-z]|[cn]1.*1")
# Chinese, Japanese, Thai, Lao, Burmese and Khmer put no space between words.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}")


def content_of(
    distinct: Sequence[str], n_distinct: int, n_filled: int
) -> Literal["image", "molecule", "text", "category"]:
    """The kind of a column with `n_distinct` strings in `n_filled` cells, from all or some of the `distinct` ones.

    >>> content_of(["CCO", "CC(=O)O", "c1ccccc1", "C#N", "CCN"], 5, 5), content_of(["C1", "C2", "C3", "N1", "N2"], 5, 5)
    ('molecule', 'category')
    >>> answers = [f"I agree with {n} of them" for n in range(5)]
    >>> content_of(answers, 5, 5), content_of(answers, 5, 500)
    ('text', 'category')
    """
    sample = [text.strip()[:1000] for text in distinct[:: len(distinct) // N_SAMPLED + 1]]

    def share(holds: Callable[[str], object]) -> float:
        return sum(bool(holds(text)) for text in sample) / max(len(sample), 1)

    if share(is_image_name) > 0.5 and share(is_file):
        return "image"
    # Few values, each used several times, are learnt best as categories.
    if n_distinct < MIN_TEXTS or n_distinct <= min(MAX_CATEGORIES, n_filled / 2):
        return "category"
    if share(_SMILES.fullmatch) > 0.9 and share(_STRUCTURE.search) > 0.3:
        return "molecule"
    return "text" if share(lambda text: _n_words(text) >= MIN_WORDS) >= 0.4 else "category"


def is_image_name(name: str) -> bool:
    """By its suffix, in any letter case."""
    return name.lower().endswith(IMAGE_SUFFIXES)


def is_file(text: str) -> bool:
    """Whether any text is the path of a file."""
    try:
        return Path(text).expanduser().is_file()
    except (OSError, RuntimeError):  # Too long for a path, or an unknown home folder.
        return False


def _n_words(text: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in text.split()) + len(_UNSPACED.findall(text))
