"""The class of the warnings by which a reader tells the user what it chose for them."""

from fewlabel.core.errors import ReadingNote, note

__all__ = ["ReadingNote", "note"]
