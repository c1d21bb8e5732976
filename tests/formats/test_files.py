"""Compression, archives, and the cancellation of reading and writing."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import time

import numpy as np
import pytest

import helly_solver as hs
from helly_solver.formats import files, serialize_class
from helly_solver.runtime.context import SolveContext

HYPERGRAPH = b"2 3\n1 2\n2 3\n"  # it has no signature, so the file name must identify it
MAX_SECONDS = 20  # generous, since a call that does not stop takes minutes or never returns


def create_archive(*names):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(HYPERGRAPH)
            archive.addfile(member, io.BytesIO(HYPERGRAPH))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.hgr.xz", lzma.compress(HYPERGRAPH)),
        ("a.HGR.BZ2", bz2.compress(HYPERGRAPH)),
        ("a.hgr.tar.xz", create_archive("instance")),
        ("a.tar.xz", create_archive("x/._a.hgr", "x/a.hgr")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_file_is_read(read_content, name, content):
    assert read_content(name, content)["2"] == {"2", "3"}
    with pytest.raises(hs.InputError, match="damaged"):
        read_content(name, content[:-12])


def test_archive_of_several_files_is_rejected(read_content):
    with pytest.raises(hs.InputError, match=r"2 files.*'b\.hgr'"):
        read_content("a.tar.xz", create_archive("a.hgr", "b.hgr"))


@pytest.mark.parametrize(("suffix", "point_count"), [("csv", 4400), ("json", 3200)])
def test_highly_compressible_class_is_read(tmp_path, suffix, point_count):
    original = hs.ConceptClass.from_matrix(np.tri(point_count, dtype=bool))
    hs.write(original, path := tmp_path / f"a.{suffix}.gz")
    assert len(gzip.decompress(path.read_bytes())) > max(files.MIN_EXPANSION_LIMIT, 50 * path.stat().st_size)
    assert (hs.read(path).matrix() == original.matrix()).all()


@pytest.mark.parametrize(
    ("name", "prefix", "token"),
    [("a.json", b'{"concepts":[[', b"1.0,"), ("a.json", b"[", b"1,"), ("a.edges", b"", b"a b\n")],
)
def test_repeated_token_is_rejected_before_parsing(read_content, name, prefix, token):
    with pytest.raises(hs.InputError, match="decompress it first"):
        read_content(f"{name}.gz", gzip.compress(prefix + token * (50_000_000 // len(token))))


def assert_task_stops(task):
    start_time = time.monotonic()
    with pytest.raises(hs.Stopped):
        SolveContext(0.05).call_task(task)
    assert time.monotonic() - start_time < MAX_SECONDS


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("is_connected", [False, True])
def test_idle_pipe_does_not_block_past_the_time_limit(tmp_path, is_connected):
    os.mkfifo(pipe := tmp_path / "a.json")
    descriptors = [os.open(pipe, os.O_RDWR)] if is_connected else []
    assert_task_stops(lambda: hs.read(pipe))
    assert_task_stops(lambda: files.write_text(pipe, ["x" * 10**7]))
    for descriptor in descriptors:
        os.close(descriptor)


def test_convert_stops_on_idle_standard_input():
    command = [sys.executable, "-m", "helly_solver", "convert", "-", "--time-limit", "0.1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.wait(3 * MAX_SECONDS) == 3


@pytest.mark.parametrize(
    ("name", "prefix", "line"),
    [
        ("a.edges", "", "aa bb\n"),
        ("a.csv", "a,b\n", "yes,no\n"),
        ("a.csv", "x,y\n", "1/3,5\n"),
        ("a.json", '{"concepts": [', "[1.5],"),
        ("a.tsp", "DIMENSION: 1\nNODE_COORD_SECTION\n", "1 2 3\n"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n", "1 1 1\n"),
    ],
)
def test_reading_a_large_file_stops(tmp_path, name, prefix, line):
    (tmp_path / name).write_text(prefix + line * 5_000_000)
    assert_task_stops(lambda: hs.read(tmp_path / name))


def test_cancelled_write_keeps_the_previous_file(tmp_path):
    (path := tmp_path / "a.cxt").write_text("previous")
    concepts = hs.ConceptClass.from_sets([[index] for index in range(25_000)])
    assert_task_stops(lambda: hs.write(concepts, path))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


def test_convert_stops_while_it_enumerates_ranges(helly, tmp_path):
    (points := tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{k},{k * k % 101}\n" for k in range(90)))
    assert helly("convert", points, "--ranges", "boxes", "--time-limit", 0, "-o", tmp_path / "a.json").status == 3


@pytest.mark.parametrize(
    "text",
    ["01" + "\n" * 400_000 + "x", " " * 400_000 + "x", "c\n" * 400_000, "a,b\n" + "9" * 400_000 + "x,1"],
    ids=len,
)
def test_repetitive_text_is_rejected_without_backtracking(read_content, text):
    start_time = time.monotonic()
    with pytest.raises(hs.InputError):
        serialize_class(read_content("file", text + "\n?,?,?,?\n"))
    assert time.monotonic() - start_time < 3 * MAX_SECONDS
