"""Reading large files, compared with the reader that a Python user would otherwise call."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from benchmarks.harness import Settings, Table, run_process

import helly_solver as hs

# Each reader runs in a new process, which prints the time of the call alone and its own peak memory in MB.
PROGRAM = """
import re, sys, time
{}
path = sys.argv[1]
start_time = time.perf_counter()
{}
seconds = time.perf_counter() - start_time
print([seconds, int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) // 1024])
"""
HELLY_READER = "from helly_solver import read, geometry", "read(path)"
PEERS = {
    "networkx.read_edgelist": ("import networkx", "networkx.read_edgelist(path, nodetype=int)"),
    "numpy.loadtxt": ("import numpy", "numpy.loadtxt(path, delimiter=',', skiprows=1)"),
    "numpy.loadtxt, as bytes": ("import numpy", "numpy.loadtxt(path, numpy.uint8, delimiter=',')"),
    "pandas.read_csv": ("import pandas", "pandas.read_csv(path, index_col=0)"),
    "split and int": ("", "[list(map(int, line.split())) for line in open(path) if line[0] != 'p']"),
    "json.load": ("import json", "json.load(open(path))"),
}


def generate_cases(seed: int) -> Iterator[tuple[str, str, Callable[[Path], object], str]]:
    """Yield the title, the file name, the writer and the peer of each case."""
    rng = np.random.default_rng(seed)

    def create_edge_writer(count: int, header: str = "") -> Callable[[Path], object]:
        batches = (rng.integers(1, count // 10 + 1, (count // 10, 2)).tolist() for _ in range(10))
        return lambda path: path.write_text(header + "".join(f"{u} {v}\n" for batch in batches for u, v in batch))

    def create_class_writer(point_count: int, concept_count: int, density: str) -> Callable[[Path], object]:
        return lambda path: hs.write(hs.families.random(point_count, concept_count, density, seed), path)

    def write_matrix(path: Path) -> None:
        np.savetxt(path, rng.integers(0, 2, (100_000, 120)), "%d", ",")

    def write_points(path: Path) -> None:
        np.savetxt(path, rng.normal(size=(100_000, 3)), "%.6f", ",", header="x,y,z", comments="")

    yield "Edge list, 100,000 vertices, 10^6 edges", "a.edges", create_edge_writer(10**6), "networkx.read_edgelist"
    yield "`.gr`, the same size", "a.gr", create_edge_writer(10**6, "p ds 100000 1000000\n"), "split and int"
    yield "`.hgr`, 100,000 sets of 30", "a.hgr", create_class_writer(30_000, 100_000, "0.001"), "split and int"
    yield "FIMI, 200,000 sets of 25", "a.dat", create_class_writer(1_000, 200_000, "0.025"), "split and int"
    yield "Table, 100,000 x 120", "a.csv", write_matrix, "numpy.loadtxt, as bytes"
    yield "Table with names, the same size", "b.csv", create_class_writer(120, 100_000, "1/2"), "pandas.read_csv"
    yield "JSON, 100,000 sets of 20", "a.json", create_class_writer(40, 100_000, "1/2"), "json.load"
    yield "Points, 100,000 x 3", "c.csv", write_points, "numpy.loadtxt"


def measure_reader(reader: tuple[str, str], path: Path) -> list[float]:
    return min(run_process(sys.executable, "-c", PROGRAM.format(*reader), path).parse_json() for _ in range(2))


def generate_rows(settings: Settings) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as directory:
        for title, name, write_file, peer in generate_cases(settings.seed):
            if settings.is_selected(title):
                write_file(path := Path(directory, name))
                own_figures, peer_figures = measure_reader(HELLY_READER, path), measure_reader(PEERS[peer], path)
                yield [title, path.stat().st_size / 1e6, *own_figures, peer, *peer_figures]


def build_tables(settings: Settings) -> Iterator[Table]:
    yield Table("files", ["File", "MB", "helly (s)", "Peak MB", "Peer", "Peer (s)", "Peak MB"], generate_rows(settings))
