"""The classes of the notes on a file's layout, which code may need to tell apart."""

from fewlabel.core.errors import ReadingNote


class SkippedNote(ReadingNote):
    """A part of the file is not in the table, such as a title, a total or another sheet. Saving the table loses it."""


class HeaderNote(ReadingNote):
    """The first row may be a header or data, and the reader has chosen."""
