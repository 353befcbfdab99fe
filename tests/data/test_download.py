import errno
import fcntl
import gzip
import hashlib
import io
import json
import os
import resource
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import ValidationError

from fewlabel.data import download
from fewlabel.data.catalogue import Dataset
from fewlabel.data.download import DownloadError, Source, fetch
from fewlabel.study.steps import prepare

BODY = b"x,y\n1.5,a\n2.5,b\n"
SHA = hashlib.sha256(BODY).hexdigest()
COMMIT = "c" * 40


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("PIP_", "FEWLABEL_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setattr(download, "BACKOFF", 0)
    return tmp_path / "cache"


class Handler(BaseHTTPRequestHandler):
    """Gives the server's `answers` in turn, and the last one from then on."""

    def do_GET(self):
        answer = self.server.answers[min(self.server.n_requests, len(self.server.answers) - 1)]
        self.server.n_requests += 1
        if answer == "silence":
            return self.server.finished.wait(5)
        if answer == "stall":  # after more than one chunk of a longer file
            self.send_response(200)
            self.end_headers()
            self.wfile.write(bytes(2 << 20))
            return self.server.finished.wait(60)
        if isinstance(answer, int):
            return self.send_error(answer)
        if isinstance(answer, tuple):
            status, headers, body = answer
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(body)
        self.send_response(200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        return self.wfile.write({"whole": BODY, "cut": BODY[:5], "wrong": BODY.upper()}[answer])

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.n_requests, server.finished = ["whole"], 0, threading.Event()
        server.source = Source(url=f"http://127.0.0.1:{server.server_port}/my%20table.csv", sha256=SHA)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finished.set()
        server.shutdown()


def kept(cache):
    return [path.name for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock"]


def fetching(source, first=""):
    code = f"from fewlabel.data.download import *; fetch(Source(**{source.model_dump()}), 'toy')"
    return [sys.executable, "-B", "-c", first + code]


def test_a_file_is_fetched_once(server, cache):
    assert fetch(server.source, "toy").read_bytes() == BODY
    assert fetch(server.source, "toy") == cache / f"my_table-{SHA[:12]}.csv"
    assert server.n_requests == 1


def test_a_damaged_copy_is_fetched_again(server):
    fetch(server.source, "toy").write_bytes(BODY[:-1])
    assert fetch(server.source, "toy").read_bytes() == BODY


@pytest.mark.parametrize("fault", [503, 429])
def test_a_passing_fault_is_retried(server, fault):
    server.answers = [fault, fault, "whole"]
    assert fetch(server.source, "toy").read_bytes() == BODY


@pytest.mark.parametrize(
    ("fault", "cause", "n_requests"),
    [
        (404, "404", 1),
        (500, "500", 3),
        ("cut", "was cut", 1),
        ("wrong", "pinned SHA-256", 1),
        ("silence", "timed out", 3),
        ((200, {}, b"version https://git-lfs.github.com/spec/v1\nsize 16\n"), "Git LFS pointer", 1),
    ],
)
def test_a_failure_names_dataset_cause_and_remedy_and_leaves_nothing(
    server, cache, monkeypatch, fault, cause, n_requests
):
    monkeypatch.setattr(download, "TIMEOUT", 0.3 if fault == "silence" else 10)
    server.answers = [fault]
    dataset = Dataset.model_validate({"name": "toy", "path": {"url": server.source.url, "sha256": SHA}})
    with pytest.raises(DownloadError, match=rf"for the dataset toy: .*{cause}.*save the file as"):
        dataset.load()
    assert (server.n_requests, kept(cache)) == (n_requests, [])


def test_the_wait_that_a_server_asks_for_is_kept(server, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.answers = [(429, {"Retry-After": "8"}, b""), "whole"]
    assert fetch(server.source, "toy").read_bytes() == BODY
    assert waits == [8]


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_an_encoding_is_undone_unless_it_is_the_file(server, name):
    packed = gzip.compress(BODY)
    server.answers = [(200, {"Content-Encoding": "gzip"}, packed)]
    file = packed if name.endswith(".gz") else BODY
    source = Source(url=f"http://127.0.0.1:{server.server_port}/{name}", sha256=hashlib.sha256(file).hexdigest())
    assert fetch(source, "toy").read_bytes() == file


def test_without_flock_no_marker_of_a_killed_job_is_waited_for(server, cache, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", flock)
    (cache / ".partial").mkdir(parents=True)
    (cache / f".partial/{server.source.filename}.lock").write_text("12345\nanother-node\n")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: fetch(server.source, "toy").read_bytes(), range(4))) == [BODY] * 4


def test_a_config_in_a_subfolder_reads_what_was_downloaded_for_it(server, tmp_path, monkeypatch):
    monkeypatch.setenv("FEWLABEL_CACHE", "")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    fetch(server.source, "toy")
    prepare.run(json.dumps({"name": "toy", "path": {"url": server.source.url, "sha256": SHA}}), "sub", "toy.gz")
    assert server.n_requests == 1


def test_a_message_shows_no_secret_of_the_url(server):
    server.answers = [404]
    source = Source(url=server.source.url.replace("//", "//me:xyzzy@") + "?token=xyzzy", sha256=SHA)
    with pytest.raises(DownloadError) as caught:
        fetch(source, "toy")
    assert "xyzzy" not in str(caught.value)


def test_processes_that_want_one_file_fetch_it_once(server, cache):
    processes = [subprocess.Popen(fetching(server.source)) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert (server.n_requests, kept(cache)) == (1, [server.source.filename])


def test_threads_that_want_one_file_fetch_it_once(server, cache):
    with ThreadPoolExecutor(8) as pool:
        contents = list(pool.map(lambda _: fetch(server.source, "toy").read_bytes(), range(8)))
    assert (contents, server.n_requests, kept(cache)) == ([BODY] * 8, 1, [server.source.filename])


def test_a_killed_download_leaves_no_finished_file_and_the_next_clears_up(server, cache):
    server.answers = ["stall", "whole"]
    with subprocess.Popen(fetching(server.source)) as process:
        while process.poll() is None and not any(path.stat().st_size for path in cache.rglob("tmp*/*.csv")):
            time.sleep(0.02)
        process.kill()
    assert kept(cache) and not server.source.path.exists()
    assert fetch(server.source, "toy").read_bytes() == BODY
    assert kept(cache) == [server.source.filename]


@pytest.mark.parametrize("origin", ["server", "mirror", "pip"])
def test_a_write_that_fails_leaves_nothing_and_the_next_run_completes(server, cache, tmp_path, monkeypatch, origin):
    source = Source(**save_wheel(tmp_path, "py3-none-any")) if origin == "pip" else server.source
    (tmp_path / "my table.csv").write_bytes(BODY)
    monkeypatch.setenv("FEWLABEL_MIRROR" if origin == "mirror" else "PIP_FIND_LINKS", str(tmp_path))
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, (10, 10)); "
    run = subprocess.run(fetching(source, limit), capture_output=True, text=True, check=False)
    assert "File too large" in run.stderr and "has room" in run.stderr
    assert kept(cache) == []
    if origin == "pip":
        monkeypatch.setenv("FEWLABEL_MIRROR", str(tmp_path))  # quicker than pip again
    assert source.matches(fetch(source, "toy"))


@pytest.mark.parametrize("answer", ["whole", "stall"], ids=["length stated", "length not stated"])
def test_a_download_stops_at_its_limit(server, cache, monkeypatch, answer):
    monkeypatch.setattr(download, "MAX_BYTES", 10)
    server.answers = [answer]
    with pytest.raises(DownloadError, match="limit of 10 bytes"):
        fetch(server.source, "toy")
    assert (server.n_requests, kept(cache)) == (1, [])


def test_a_cache_that_cannot_be_written_is_named(server, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(DownloadError, match="FEWLABEL_CACHE"):
        fetch(server.source, "toy")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWLABEL_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setattr(download, "_from_url", lambda *_: pytest.fail("a URL was contacted"))
    (tmp_path / "mirror/owner/repo").mkdir(parents=True)
    return tmp_path / "mirror"


def test_a_mirror_serves_files_by_repository_or_as_a_cache(mirror):
    source = Source(repo="owner/repo", commit=COMMIT, path="my table.csv", sha256=SHA)
    assert source.location.endswith(f"/owner/repo/{COMMIT}/my%20table.csv")
    for place in (mirror / "owner/repo/my table.csv", mirror / source.filename):
        place.write_bytes(BODY)
        assert fetch(source, "toy").read_bytes() == BODY
        place.unlink()
        source.path.unlink()


def test_a_mirror_that_lacks_a_file_or_has_another_says_so(server, mirror):
    with pytest.raises(DownloadError, match=r"the mirror has no .*my table\.csv"):
        fetch(server.source, "toy")
    (mirror / "my table.csv").write_bytes(b"other")
    with pytest.raises(DownloadError, match="does not have the pinned SHA-256"):
        fetch(server.source, "toy")


def save_wheel(folder, tag):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        wheel.writestr("toy/table.csv", BODY)
        wheel.writestr("toy_data-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy-data\nVersion: 1.0\n")
        wheel.writestr("toy_data-1.0.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
    (folder / f"toy_data-1.0-{tag}.whl").write_bytes(archive.getvalue())
    return {"package": "toy-data", "version": "1.0", "sha256": hashlib.sha256(archive.getvalue()).hexdigest()}


def test_a_wheel_of_another_platform_comes_through_pip(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    save_wheel(tmp_path, "py3-none-any")
    source = save_wheel(tmp_path, "cp39-cp39-win_amd64") | {"platform": "win_amd64", "python": "3.9"}
    dataset = Dataset.model_validate({"name": "toy", "source": source, "path": "toy/table.csv"})
    assert dataset.load().y.tolist() == ["a", "b"]


def test_a_wheel_comes_from_the_mirror(mirror):
    source = Source(**save_wheel(mirror, "py3-none-any"))
    assert zipfile.ZipFile(fetch(source, "toy")).read("toy/table.csv") == BODY


def test_a_damaged_archive_is_noticed_when_a_member_is_next_read(mirror, cache):
    dataset = Dataset.model_validate(
        {"name": "toy", "source": save_wheel(mirror, "py3-none-any"), "path": "toy/table.csv"}
    )
    dataset.load()
    (source,) = dataset.sources
    assert kept(cache) == [source.filename]  # Nothing unpacked is kept.
    source.path.write_bytes(source.path.read_bytes().replace(b"1.5", b"9.5"))
    assert dataset.options.path.read() == BODY
    assert source.matches(source.path)


def test_a_wheel_that_pip_cannot_find_is_reported(cache):
    with pytest.raises(DownloadError, match=r"toy-data==1\.0 for toy: pip said .*No matching distribution"):
        fetch(Source(package="toy-data", version="1.0", sha256=SHA), "toy")
    assert kept(cache) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"package": "toy"},
        {"package": "--index-url", "version": "1"},
        {"repo": "owner/repo", "commit": "main", "path": "a.csv"},
        {"url": "file:///a.csv"},
        {"url": "http://127.0.0.1/a.csv", "package": "toy", "version": "1"},
        {"url": "http://127.0.0.1/a.csv", "sha256": "abc"},
    ],
)
def test_a_source_must_be_pinned_and_of_one_kind(fields):
    with pytest.raises(ValidationError):
        Source(**{"sha256": SHA} | fields)


@pytest.mark.parametrize("path", ["", "..%2F..%2Fup", "%24(x)%20;y.csv", "-rf", "é" * 300])
def test_a_cached_name_is_safe(path):
    filename = Source(url=f"http://127.0.0.1/{path}", sha256=SHA).filename
    assert filename.replace("-", "_").replace(".", "_").isidentifier() and filename.isascii()
    assert filename[0] not in "-." and len(filename) < 100


def test_a_folders_checksum_changes_when_an_image_moves_to_another_class(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    (tmp_path / "a/1.png").write_bytes(b"pixels")
    before = download.checksum(tmp_path)
    (tmp_path / "a/1.png").rename(tmp_path / "b/1.png")
    assert download.checksum(tmp_path) != before
