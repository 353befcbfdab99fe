"""How a reader tells the user what it chose for them."""

import warnings

from fewlabel.core.errors import InputWarning


class ReadingNote(InputWarning):
    """The file was read, with a choice that its owner should know of, such as a title that was skipped."""


def note(message: str) -> None:
    """Issue a `ReadingNote`."""
    warnings.warn(message, ReadingNote, stacklevel=2)
