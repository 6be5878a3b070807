import bz2
import hashlib
import io
import os
import re
import socket
import threading
import time
import zipfile
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from topicweft.errors import TopicweftError
from topicweft.reproduce.datasets import fetch as fetching
from topicweft.reproduce.datasets.fetch import DownloadError, Source, dataset_names, dataset_sources, fetch

BODY = b"an invented corpus\n" * 3000
NOW = 1_000_000_000


def source_at(address, body=BODY, path="toy/part/file.txt"):
    return Source(path, hashlib.sha256(body).hexdigest(), address)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


class Handler(BaseHTTPRequestHandler):
    """The path lists the answers to give in turn, and the last is repeated: /cut-ok is cut once and then whole."""

    def do_GET(self):
        script = self.path.strip("/").split("-")
        answer = script[min(self.server.asked.count(self.path), len(script) - 1)]
        self.server.asked.append(self.path)
        body = {"ok": BODY, "cut": BODY[:20_000], "wrong": BODY.upper()}.get(answer, b"")
        self.send_response(int(answer) if answer.isdigit() else 200)
        self.send_header("Location", "/ok")
        if self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.send_header("Content-Length", str(len(BODY) if body else 0))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """What urllib3 and pooch would have slept for."""
    slept = []
    for module in ("urllib3.util.retry", "pooch.core"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=slept.append, time=lambda: NOW))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return slept


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.retry_after = [], None
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize(("script", "n_requests"), [("ok", 1), ("302", 2), ("cut-ok", 2), ("503-wrong-ok", 3)])
def test_a_download_survives_passing_faults_and_is_not_repeated(server, tmp_path, script, n_requests):
    for _ in range(2):
        [path] = fetch([source_at(f"{server.url}/{script}")], tmp_path)
    assert files_in(tmp_path) == [path] == [tmp_path / "toy/part/file.txt"]
    assert path.read_bytes() == BODY
    assert len(server.asked) == n_requests


@pytest.mark.parametrize(
    ("script", "cause", "n_requests"), [("wrong", "wrong checksum", 3), ("cut", "was cut", 3), ("404", "HTTP 404", 1)]
)
def test_a_failure_leaves_nothing_and_says_what_to_put_where(server, tmp_path, script, cause, n_requests):
    with pytest.raises(DownloadError, match=cause) as failure:
        fetch([source_at(f"{server.url}/{script}")], tmp_path)
    assert str(tmp_path / "toy/part/file.txt") in str(failure.value)
    assert files_in(tmp_path) == []
    assert len(server.asked) == n_requests


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("retry_after", "expected"),
    [
        ("90", [90, 90]),
        ("3600", [3600, 3600]),
        (formatdate(NOW + 600, usegmt=True), [600, 600]),
        (formatdate(NOW - 600, usegmt=True), [4]),
        ("soon", [4]),
        (None, [4]),
    ],
)
def test_a_busy_host_is_given_the_time_that_it_asks_for(
    server, tmp_path, pauses, capsys, status, retry_after, expected
):
    server.retry_after = retry_after
    assert fetch([source_at(f"{server.url}/{status}-{status}-ok")], tmp_path)[0].read_bytes() == BODY
    assert pauses == expected
    assert f"HTTP {status}; trying again in {expected[-1]} s" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("retry_after", "cause", "expected"),
    [(None, "HTTP 429", [4, 8, 16, 32, 64, 128, 256]), ("1", "HTTP 429", [1] * 8), ("3601", "Retry-After: 3601", [])],
)
def test_patience_has_a_cap(server, tmp_path, pauses, retry_after, cause, expected):
    server.retry_after = retry_after
    with pytest.raises(DownloadError, match=cause):
        fetch([source_at(f"{server.url}/429")], tmp_path)
    assert pauses == expected
    assert len(server.asked) == (9 if expected else 1)
    assert files_in(tmp_path) == []


def test_a_download_is_as_readable_as_any_other_file(server, tmp_path):
    put(tmp_path / "other", b"")
    [path] = fetch([source_at(f"{server.url}/ok")], tmp_path)
    assert path.stat().st_mode == (tmp_path / "other").stat().st_mode


def test_a_folder_that_cannot_be_written_is_named(server, tmp_path):
    put(tmp_path / "toy", b"a file in the way")
    with pytest.raises(TopicweftError, match=r"cannot write .*file\.txt"):
        fetch([source_at(f"{server.url}/ok")], tmp_path)


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "silent"])
def test_an_unreachable_host(tmp_path, monkeypatch, listens):
    monkeypatch.setattr(fetching, "_TIMEOUTS", (1, 0.05))
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        with pytest.raises(DownloadError, match=r"(?s)no such mirror folder.*not reachable"):
            fetch([source_at(f"http://127.0.0.1:{ours.getsockname()[1]}/")], tmp_path, tmp_path / "mirror")


def test_a_damaged_file_is_replaced(server, tmp_path):
    put(tmp_path / "toy/part/file.txt", BODY[:-1])
    assert fetch([source_at(f"{server.url}/ok")], tmp_path)[0].read_bytes() == BODY


@pytest.mark.parametrize(
    ("name", "content", "n_requests"),
    [
        ("file.txt", BODY, 0),
        ("file.txt.bz2", bz2.compress(BODY), 0),
        ("file.txt", b"something else", 1),
        ("file.txt.bz2", bz2.compress(BODY)[:-9], 1),
        ("other.txt", BODY, 1),
    ],
    ids=["plain", "packed", "wrong", "cut", "absent"],
)
def test_the_mirror_comes_first_if_its_copy_is_right(server, tmp_path, name, content, n_requests):
    put(tmp_path / "mirror/toy/part" / name, content)
    [path] = fetch([source_at(f"{server.url}/ok")], tmp_path / "downloads", tmp_path / "mirror")
    assert path.read_bytes() == BODY
    assert len(server.asked) == n_requests


def test_a_repacking_is_accepted_and_outlives_its_mirror(server, tmp_path):
    source = replace(source_at(f"{server.url}/404"), repackings=(source_at("", b"repacked", "toy/file.xz"),))
    put(tmp_path / "mirror/toy/file.xz", b"repacked")
    for mirror in (tmp_path / "mirror", None):
        assert fetch([source], tmp_path / "downloads", mirror) == [tmp_path / "downloads/toy/file.xz"]


def toy_wheel():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        wheel.writestr("toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n")
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    return "toy-1.0-py3-none-any.whl", packed.getvalue()


def give_pip_only(links, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", links)


def test_a_wheel_that_the_mirror_lacks_comes_from_pip(tmp_path, monkeypatch):
    name, wheel = toy_wheel()
    put(tmp_path / "index" / name, wheel)
    give_pip_only((tmp_path / "index").as_uri(), monkeypatch)
    [path] = fetch([source_at("pip:toy==1.0", wheel, f"toy/{name}")], tmp_path / "downloads", tmp_path)
    assert path.read_bytes() == wheel
    with pytest.raises(DownloadError, match="No matching distribution"):
        fetch([source_at("pip:toy==2.0")], tmp_path / "downloads")


def test_an_index_that_offers_the_wheel_may_be_slow_to_send_it(tmp_path, monkeypatch):
    name, wheel = toy_wheel()

    class Slow(Handler):
        def do_GET(self):
            time.sleep(0.5)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(wheel)

    with ThreadingHTTPServer(("127.0.0.1", 0), Slow) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        put(tmp_path / "links.html", f'<a href="http://127.0.0.1:{running.server_port}/{name}">{name}</a>'.encode())
        give_pip_only((tmp_path / "links.html").as_uri(), monkeypatch)
        monkeypatch.setattr(fetching, "_PIP_TIMEOUTS", (0.1, 180))
        [path] = fetch([source_at("pip:toy==1.0", wheel, f"toy/{name}")], tmp_path / "downloads")
        running.shutdown()
    assert path.read_bytes() == wheel


def test_the_catalogue_pins_every_file():
    sources = [source for name in dataset_names() for source in dataset_sources(name)]
    assert len({source.path for source in sources}) == len(sources)
    assert all(re.fullmatch("[0-9a-f]{64}", source.sha256) for source in sources)
    assert all(re.match(r"https?://|pip:[\w-]+==", source.address) for source in sources)
    assert [len(source.repackings) for source in dataset_sources("newsgroups")] == [1]
