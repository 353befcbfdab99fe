import bz2
import gzip
import lzma
import zipfile

import pytest

from fewlabel.core.errors import InputError
from fewlabel.data import limits
from fewlabel.data.files import File

BODY = b"x,y\n1,2\n" * 50


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".BZ2", bz2.compress), (".xz", lzma.compress)])
def test_a_packed_file_is_unpacked_unless_cut_or_too_large(tmp_path, monkeypatch, suffix, pack):
    path = tmp_path / f"t.csv{suffix}"
    path.write_bytes(pack(BODY))
    assert File(path=path).read() == BODY
    monkeypatch.setattr(limits, "MAX_BYTES", len(BODY) - 1)
    with pytest.raises(InputError, match="limit of 399 bytes"):
        File(path=path).read()
    path.write_bytes(pack(BODY)[:20])
    with pytest.raises(InputError, match=r"cannot read t\.csv"):
        File(path=path).read()


def test_a_zip_archive_gives_its_one_file_or_the_named_member(tmp_path):
    path = tmp_path / "t.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.csv", BODY)
        archive.writestr("__MACOSX/._a.csv", "")
    assert File(path=path).read() == BODY
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("in/b.csv.gz", gzip.compress(b"b"))
    assert File(path=path, member="in/b.csv.gz").read() == b"b"
    with pytest.raises(InputError, match="holds 2 files"):
        File(path=path).read()
    with pytest.raises(InputError, match=r"did you mean 'a\.csv'"):
        File(path=path, member="a.cvs").read()


def test_a_wrong_path_is_explained(tmp_path):
    (tmp_path / "plants.csv").touch()
    with pytest.raises(InputError, match=r"did you mean 'plants\.csv'"):
        File(path=tmp_path / "plant.csv").read()
    with pytest.raises(InputError, match="directory"):
        File(path=tmp_path).read()
