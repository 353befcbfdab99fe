"""A file has one decimal mark. Find it, and read the columns of plain numbers all at once."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.columns.values import OTHER_MARK, matching, number_pattern
from fewlabel.core.errors import InputError, option
from fewlabel.data.tables.cells import Dialect
from fewlabel.data.tables.grid import joined

_SAMPLE = 40_000  # cells that show the mark
_BLOCK = 200_000  # cells that are converted in one call
_SWAP_MARKS = bytes.maketrans(b".,", b",.")


def survey(columns: Sequence[pa.ChunkedArray], separator: str | None) -> tuple[str | None, np.ndarray]:
    """The mark that most columns use beyond doubt, if any does, and which columns hold few words, in their top rows."""
    n_rows = min(len(columns[0]), max(5, _SAMPLE // len(columns)))
    sample = joined([column[:n_rows] for column in columns]).combine_chunks().fill_null("")

    def count(pattern: str) -> np.ndarray:
        return matching(sample, pattern).reshape(len(columns), -1).sum(axis=1)

    point, comma = (count(rf"[-−<>≤≥=($€£¥₹\s]*{number_pattern(mark)}\pZ?([%€°)\pL][^.,]{{0,9}})?\s*") for mark in ".,")
    is_numeric = np.maximum(point, comma) >= 0.8 * count(r".*(\d|\pL{5}).*")
    points, commas = (np.count_nonzero(is_numeric & more) for more in (point > comma, comma > point))
    has_commas = commas > points or (commas == points and separator == ";")
    return ("," if has_commas else ".") if points or commas else None, is_numeric


def column_mark(texts: pa.Array, dialect: Dialect) -> str:
    """The mark to read a column's numbers with: the file's, or else the one that fits more of them."""
    file_mark = dialect.decimal
    fits = {mark: matching(texts, number_pattern(mark)) for mark in ".,"}
    mark = "," if fits[","].sum() > fits["."].sum() else "."
    telling = fits[mark] & ~fits[OTHER_MARK[mark]]
    if file_mark and file_mark != mark and telling.any() and fits[mark].mean() > 0.5:
        raise InputError(
            f"{texts[int(telling.argmax())].as_py()!r} is no number, as the file's decimal mark is {file_mark!r}; "
            f"correct it, set {option('decimal')}, or name the column with {option('nominal')} or {option('drop')}"
        )
    marked = fits[mark] & matching(texts, r".*[.,].*")
    # No program writes both 1.200 and 950 with a decimal point.
    is_padded = matching(texts, r".*\.\d\d0").any() and (fits[mark] & ~marked).any()
    if file_mark or telling.any() or not marked.any():
        return file_mark or mark
    if dialect.separator == ";" or is_padded or matching(texts.filter(marked), ".*,.*").any():
        raise InputError(
            f"the mark in {texts[int(marked.argmax())].as_py()!r} may be a decimal mark or group thousands; "
            f"set {option('decimal')} to . or ,"
        )
    return mark


def plain_numbers(
    columns: Sequence[pa.ChunkedArray], dialect: Dialect, markers: frozenset[str]
) -> Iterator[np.ndarray | None]:
    """Each column's numbers, if it holds only digits, the mark and `markers`, and leaves nothing to interpret."""
    step = max(1, _BLOCK // len(columns[0])) if columns else 1
    for start in range(0, len(columns), step):
        block = columns[start : start + step]
        cells, shape = joined(block).combine_chunks(), (len(block), -1)
        numbers, gaps = (each.reshape(shape) for each in _converted(cells, dialect.decimal, markers))
        known = np.isfinite(numbers)
        is_plain = (known | gaps).all(axis=1) & known.any(axis=1)
        if (is_whole := ~(np.floor(numbers) < numbers).any(axis=1)).any():
            has_zero = pc.starts_with(pc.utf8_ltrim_whitespace(cells), "0").to_numpy(False).reshape(shape)
            is_plain &= ~(is_whole & ((has_zero.astype(bool) & (numbers >= 1)) | (numbers >= 1e15)).any(axis=1))
        if dialect.decimal is None:
            pointed = (pc.match_substring(cells, ".").to_numpy(False).reshape(shape).astype(bool) & known).sum(axis=1)
            is_plain &= (pointed == 0) | ((pointed == known.sum(axis=1)) & (dialect.separator != ";"))
        yield from (own if plain else None for own, plain in zip(numbers, is_plain, strict=True))


def _converted(cells: pa.Array, mark: str | None, markers: frozenset[str]) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, NaN where there is none, and which cells are markers.

    A cast that fails is very slow, so the cells that cannot pass as they are go another way, each distinct one once.
    """
    cells, gaps = cells.fill_null(""), np.zeros(len(cells), bool)
    odd = _are_odd(cells)
    try:
        numbers = _cast(cells, mark, odd)
    except pa.ArrowInvalid:
        numbers, odd = np.empty(len(cells)), np.ones(len(cells), bool)
    if odd.any():
        encoded = cells.filter(odd).dictionary_encode()
        texts, codes = pc.ascii_trim_whitespace(encoded.dictionary), encoded.indices.to_numpy()
        marked = pc.is_in(pc.ascii_lower(texts), pa.array(markers, texts.type)).to_numpy(zero_copy_only=False)
        are_numbers = matching(texts, rf"-?\d+([{mark or '.'}]\d+)?([eE][-+]?\d+)?")
        numbers[odd], gaps[odd] = _cast(texts, mark, marked | ~are_numbers)[codes], marked[codes]
    return numbers, gaps


def _are_odd(cells: pa.Array) -> np.ndarray:
    """Which cells start with a space, or end in anything but a digit."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
    signs = np.frombuffer(data or b" ", np.uint8)
    first, last = signs.take(bounds[:-1], mode="clip"), signs.take(bounds[1:] - 1, mode="clip")
    return (bounds[:-1] == bounds[1:]) | (first == ord(" ")) | (last < ord("0")) | (last > ord("9"))


def _cast(texts: pa.Array, mark: str | None, skipped: np.ndarray) -> np.ndarray:
    _, offsets, data = texts.buffers()
    data = pa.py_buffer(data.to_pybytes().translate(_SWAP_MARKS)) if mark == "," else data
    valid = pa.py_buffer(np.packbits(np.pad(~skipped, (texts.offset, 0)), bitorder="little"))
    texts = pa.Array.from_buffers(texts.type, len(texts), [valid, offsets, data], offset=texts.offset)
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
