"""The encoders of a user's texts and images, as the command's options choose them."""

from collections.abc import Sequence

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.types import ColumnType, Image, Text
from fewlabel.encoders import image, text
from fewlabel.encoders.pretrained import split_revision

Encoder = text.TextEncoder | image.ImageEncoder


def choose_encoders(
    types: dict[str, ColumnType], named: Sequence[str], text_model: str | None, image_model: str | None
) -> dict[str, Encoder]:
    """Choose the encoder of each column of texts or images: the default, unless a model or the column is named."""
    text_options = split_revision(text_model or text.DEFAULT_MODEL)
    image_options = split_revision(image_model or image.DEFAULT_MODEL)
    by_type: dict[str, Encoder] = {Image.name: image.ImageEncoder(**image_options)}
    if text_model:
        by_type[Text.name] = text.TextEncoder(**text_options)
    by_label = {name: text.TextEncoder(**text_options) for name in named if name in types}

    names = list(types)
    to_choose = {at: types[name] for at, name in enumerate(names) if isinstance(types[name], Text | Image)}
    chosen = ColumnEncoders(by_type, by_label).for_columns(names, to_choose)
    return {names[at]: encoder for at, encoder in chosen}
