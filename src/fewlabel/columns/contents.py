"""Tell whether a column's texts are phrases, molecules or the paths of images."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fewlabel.columns.column import DistinctTexts
from fewlabel.columns.options import CellOptions
from fewlabel.core.errors import InputError, option
from fewlabel.core.file_names import path_as_text, path_from_text
from fewlabel.encoders import morgan

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".jpe", ".jif", ".pjpeg", ".pjp"),
    *(".png", ".apng", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm", ".pbm", ".pnm"),
)
# The distinct texts that a column is judged by, and those of them that RDKit is asked about.
N_SAMPLED = 200
N_SAMPLED_MOLECULES = 20
# Up to this many values, each used twice on average, are learnt best as categories, whatever they say.
MAX_CATEGORIES = 50
MIN_PHRASES = 5
# A phrase has this many words, and free text has this share of phrases.
MIN_WORDS = 3
MIN_PHRASE_SHARE = 0.4

# The characters of a molecule or a reaction, and perhaps CXSMILES' extensions.
_SMILES_SHAPE = re.compile(r"(Cl|Br|\[[^\]\[]+\]|[-BCNOPSFIbcnops\d()=#$+@/\\%.*:>])+( \|.*)?")
# Codes such as CO and NO are SMILES too, but are short, and have no bond, branch or bracket.
_ELABORATE = re.compile(r".{5,}|.*[=#\[(].*")
MIN_ELABORATE = 3
MIN_ELABORATE_SHARE = 0.3
# Chinese, Japanese, Thai, Lao, Burmese and Khmer put no space between words.
_UNSPACED_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}")
_LONGEST_SAMPLE = 1000  # characters of a text that are looked at
# The list of each open block of `noting_images`.
_image_notes: list[list[str]] = []


def are_phrases(found: DistinctTexts) -> bool:
    """Whether these texts are free text, and not the few answers that a form offers."""
    n_texts = len(found.texts)
    if n_texts < MIN_PHRASES or n_texts <= min(MAX_CATEGORIES, found.counts.sum() / 2):
        return False
    n_words = [_count_words(text[:_LONGEST_SAMPLE]) for text in found.sample(N_SAMPLED).to_pylist()]
    return bool(np.mean(np.array(n_words) >= MIN_WORDS) >= MIN_PHRASE_SHARE)


def _count_words(text: str) -> int:
    spaced = [word for word in text.split() if any(map(str.isalpha, word))]
    return len(spaced) + len(_UNSPACED_WORD.findall(text))


def are_smiles(found: DistinctTexts, column_name: str) -> bool:
    """Whether most of these texts are molecules or reactions. Unless the name says SMILES, codes such as CO are not."""
    sample = found.sample(N_SAMPLED_MOLECULES).to_pylist()
    if "smiles" not in column_name.casefold():
        shaped = list(filter(_SMILES_SHAPE.fullmatch, sample))
        elaborate = list(filter(_ELABORATE.fullmatch, shaped))
        if len(shaped) < len(sample) / 2 or len(elaborate) < max(MIN_ELABORATE, MIN_ELABORATE_SHARE * len(sample)):
            return False
    is_valid = morgan.are_molecules(sample) | morgan.are_reactions(sample)
    return bool(is_valid.sum() > len(sample) / 2)


def is_among_molecules(text: str, others: Sequence[str]) -> bool:
    """Whether a text is a molecule, as the `others` of its column are, and so no name for that column."""
    if not _SMILES_SHAPE.fullmatch(text[: morgan.MAX_LENGTH]):
        return False
    found = DistinctTexts(pd.Series(others, dtype="str"), frozenset(), CellOptions())
    return are_smiles(found, column_name="") and bool(morgan.are_molecules([text])[0])


def check_smiles(found: DistinctTexts) -> None:
    """Refuse reactions, and name every SMILES that RDKit cannot read."""
    if len(found.codes) > morgan.MAX_MOLECULES:
        raise InputError(f"it has more than the limit of {morgan.MAX_MOLECULES:,} molecules", remedy="use a sample")
    is_too_long = pc.utf8_length(found.texts).to_numpy() > morgan.MAX_LENGTH
    if is_too_long.any():
        raise InputError(f"{found.first(is_too_long)}, of more than {morgan.MAX_LENGTH:,} characters")
    texts = found.texts.to_pylist()
    is_reaction = morgan.are_reactions(texts)
    if is_reaction.any():
        raise InputError(
            f"{found.first(is_reaction)}, which is a reaction, and only molecules are read",
            remedy=f"give reactants and products a column each, or name this one with {option('drop')}",
        )
    is_valid = morgan.are_molecules(texts)
    if not is_valid.all():
        raise InputError(f"{found.all_of(~is_valid)}, which is not a valid SMILES", remedy="correct or empty each")


def are_image_paths(found: DistinctTexts, folders: Sequence[Path]) -> bool:
    """Whether most of these texts are names of image files, and some of those exist."""
    sample = found.sample(N_SAMPLED).to_pylist()
    names = list(filter(is_image_name, sample))
    return len(names) > len(sample) / 2 and any(_locate(name, folders) for name in names)


def image_paths(names: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """Each image's absolute path. A name that is not found stays, for the encoder to report, unless none is found."""
    paths = [_locate(name, folders) for name in names]
    if names and not any(paths):
        cause = f"none of its {len(names):,} images is found, such as {names[0]!r}"
        # The folder is only suggested: another one nearby may hold other images under the same names.
        nearby = (path for depth in ("*", "*/*") for path in sorted(folders[0].glob(depth)))
        holder = next((path for path in nearby if is_file(path / names[0])), None)
        if holder:
            cause += f", but {holder} holds a file of that name"
        raise InputError(cause, remedy=f"name their folder with {option('image_folder')}")
    for noted in _image_notes:
        noted.extend(filter(None, paths))
    return [path or name for path, name in zip(paths, names, strict=True)]


@contextmanager
def noting_images() -> Iterator[list[str]]:
    """Give a list that collects the path of every image that a table names, if it is read within the block."""
    noted: list[str] = []
    _image_notes.append(noted)
    try:
        yield noted
    finally:
        _image_notes.pop()


def _locate(name: str, folders: Sequence[Path]) -> str | None:
    for folder in folders:
        path = folder / os.path.expanduser(path_from_text(name))  # noqa: PTH111 (it leaves an unknown home alone)
        if is_file(path):
            return path_as_text(path.absolute())
    return None


def is_image_name(name: str) -> bool:
    """Whether a name has the suffix of an image, in any letter case."""
    return name.lower().endswith(IMAGE_SUFFIXES)


def is_image_object(cell: object) -> bool:
    """Whether a cell holds a `PIL.Image`."""
    return hasattr(cell, "getbands")


def is_file(path: str | PurePath) -> bool:
    """Whether any text is the path of a file."""
    try:
        return Path(path).expanduser().is_file()
    except (OSError, RuntimeError):  # Too long for a path, or an unknown home folder.
        return False
