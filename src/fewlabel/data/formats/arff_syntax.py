"""The lines of an ARFF file and the values in them, with their quotes, escapes and comments."""

import re
from collections.abc import Iterator
from typing import TypeAlias

# A line's number in the file, and its text.
Line: TypeAlias = tuple[int, str]

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""

_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|$)")
_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d++\s++)?(?:{QUOTED})(?=\s*+(?:,|$))|[^,]*)")
_WORD = re.compile(rf"{QUOTED}|[^\s,]+")
# Both capture the sign that opens a comment outside quotes: the first only after a space or a brace.
_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{QUOTED})|(?<=[\s}}])(%)")
_TOUCHING_COMMENT = re.compile(rf"{QUOTED}|(%)")
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|([0-3]?[0-7]{1,2})|(.))")
_ESCAPED_SIGNS = {"n": "\n", "t": "\t", "r": "\r"}
_SURROGATES = range(0xD800, 0xE000)


def read_lines(text: str) -> Iterator[Line]:
    """The lines that are neither empty nor comments, without the comments that follow a space."""
    for number, match in enumerate(_LINE.finditer(text), start=1):
        line = match[1].strip()
        if line and line[0] != "%":
            yield number, _cut_comment(_COMMENT, line)


def without_touching_comment(line: str) -> str:
    """The line up to its first % outside quotes, even if that touches a value."""
    return _cut_comment(_TOUCHING_COMMENT, line)


def _cut_comment(comment: re.Pattern[str], line: str) -> str:
    if "%" not in line:
        return line
    start = next((match.start() for match in comment.finditer(line) if match[1]), None)
    return line[:start].rstrip()


def split_values(line: str) -> list[str]:
    """The values between commas, with their quotes."""
    if "'" in line or '"' in line:
        return _VALUE.findall(line)
    return line.split(",")


def split_words(line: str) -> list[str]:
    """The values between commas, spaces and tabs, all of which Weka takes."""
    return _WORD.findall(line)


def unquote(token: str) -> str:
    """The text of a value, without its quotes and escapes."""
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return _ESCAPE.sub(_unescape, token[1:-1])
    return token


def _unescape(match: re.Match[str]) -> str:
    unicode, octal, sign = match.groups()
    if sign:
        return _ESCAPED_SIGNS.get(sign, sign)
    code = int(unicode, 16) if unicode else int(octal, 8)
    return "\ufffd" if code in _SURROGATES else chr(code)
