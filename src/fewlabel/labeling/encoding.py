"""How the texts and images of a user's table are embedded, and which remarks give the label away."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fewlabel.columns.types import Image, Kind, Text
from fewlabel.core.errors import option
from fewlabel.encoders import image, text

# The share of labelled rows, beyond chance, whose text must name their label.
OFTEN, NEARLY_ALWAYS = 0.25, 0.8
N_SAMPLED = 2000

Encoder = text.TextEncoder | image.ImageEncoder


def choose_encoders(
    kinds: dict[str, Kind], named: Sequence[str], text_model: str | None, image_model: str | None
) -> dict[str, Encoder]:
    """Text beside other features gets n-grams, which need no download, unless it is `named` or a model is."""
    has_others = any(not isinstance(kind, Text | Image) for kind in kinds.values())
    encoders: dict[str, Encoder] = {}
    for name, kind in kinds.items():
        if isinstance(kind, Text):
            default = text.NGRAMS if has_others and name not in named else text.DEFAULT_MODEL
            encoders[name] = text.TextEncoder(text_model or default)
        elif isinstance(kind, Image):
            encoders[name] = image.ImageEncoder(image_model or image.DEFAULT_MODEL)
    return encoders


def describe_encoder(name: str, encoder: Encoder, was_chosen: bool) -> str:
    """One sentence for the screen."""
    if isinstance(encoder, image.ImageEncoder):
        return f"The images of {name} are embedded by {encoder.model}."
    if encoder.model != text.NGRAMS:
        return f"The text of {name} is embedded by {encoder.model}, and by its n-grams."
    hint = "" if was_chosen else f" For a pretrained model, which is downloaded, add {option('text', name)}."
    return f"The text of {name} is read as word and character n-grams.{hint}"


def label_mentions(texts: pd.Series, labels: pd.Series, others: pd.Series) -> tuple[float, bool]:
    """How much more often labelled rows' `texts` name their own label than another row's.

    Also whether the `others`, the texts of the rows to predict, name a label less than half as often.

    >>> label_mentions(pd.Series(["an Oak, I think", "fern"]), pd.Series(["oak", "fern"]), pd.Series(["cloak", None]))
    (1.0, True)
    """
    own, unlabeled = (_words(cells[:: len(cells) // N_SAMPLED + 1]) for cells in (texts, others))
    names = np.array(_words(labels[:: len(labels) // N_SAMPLED + 1]))
    distinct, codes = np.unique(names, return_inverse=True)
    named = np.array([[name in cell for name in distinct] for cell in [*own, *unlabeled]]) & (distinct != "  ")
    known, rest = named[: len(own)], named[len(own) :]
    is_own = codes[:, None] == np.arange(len(distinct))
    excess = known[is_own].mean() - known[~is_own].mean() if len(distinct) > 1 else 0
    return float(excess), bool(len(rest) and rest.any(axis=1).mean() < known.any(axis=1).mean() / 2)


def _words(cells: pd.Series) -> list[str]:
    """Each cell's words between single spaces, so that one is in another only as whole words."""
    return [" {} ".format(" ".join(re.findall(r"\w+", cell.casefold()))) for cell in cells.astype("str").fillna("")]
