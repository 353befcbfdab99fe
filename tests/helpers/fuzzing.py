"""What the property tests of the readers share. FUZZ=20 runs them with twenty times the examples."""

import io
import os
import zipfile

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# What the formats give a meaning to, and what tends to break a reader.
_PIECES = [
    *(sign.encode() for sign in ",;\t \"'\n\r?.-%\0é\\{}@/|()<>:019"),
    *(b"\xff", b"\x80", b"2,5", b"1e999", b"9" * 30, b"-1", b"NA", b"Total", b"1/2/2024", b"31 Jan 99", b"9999-99"),
    *(b"sep=", b" kg", b"$", b"@data\n", b"@attribute ", b"date ", b"yyyy", b"root/", b"|||"),
    *(b"null", b"[]", b"{}", b"\\ud83d", b"$$$$\n", b"ER  - \n"),
]
_KINDS = ["cut", "flip", "drop line", "double line", "insert", "replace", "replace run"]


def examples(count):
    return settings(
        max_examples=count * int(os.environ.get("FUZZ", 1)),
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
    )


def damaged(data, rng):
    """`data` after one to three accidents."""
    for kind in rng.choices(_KINDS, k=rng.randint(1, 3)):
        at, lines = rng.randint(0, len(data)), data.splitlines(keepends=True) or [b""]
        line = rng.randrange(len(lines))
        if kind == "cut":
            data = data[:at]
        elif kind == "flip":
            data = data[:at] + bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1]) + data[at + 1 :]
        elif kind.endswith("line"):
            data = b"".join(lines[:line] + [lines[line]] * 2 * (kind == "double line") + lines[line + 1 :])
        else:
            length = {"insert": 0, "replace": 1, "replace run": rng.randint(2, 30)}[kind]
            data = data[:at] + rng.choice(_PIECES) + data[at + length :]
    return data


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(save, *arguments, **keywords):
    """The bytes that a library's function writes to a file."""
    save(file := io.BytesIO(), *arguments, **keywords)
    return file.getvalue()


def open_document(rows):
    """A spreadsheet around the XML of its rows."""
    content = f'<office:document-content><table:table table:name="data">{rows}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}.items():
            archive.writestr(name, text)
    return file.getvalue()


def words(signs):
    """Texts that hold these signs, between two letters, so that none is a number or a marker of a missing value."""
    return st.text(st.sampled_from(list(signs)), max_size=6).map(lambda word: f"w{' '.join(word.split())}w")
