"""The SVM compared with scikit-learn's, simulations, and compression schemes."""

import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from benchmarks.harness import ROOT, Settings, Table, run_helly, run_process, time_call

import helly_solver as hs

sys.path.insert(0, str(ROOT / "tests"))
from samples import generate_arrangement_class

BASELINE_TIMEOUT_SECONDS = 20
COMPRESSION_TIME_LIMITS = {6: 60, 7: 10, 8: 10}  # seconds, by the number of points
RANDOM_SIZES = {6: (8, 16, 24, 32, 40, 48, 56, 60, 64), 7: (16, 32, 48, 64, 96), 8: (16, 32, 48, 64, 128)}
KNOWN_FAMILIES = (
    "singletons n=5",
    "thresholds n=6",
    "intervals n=6",
    "powerset n=4",
    "subsets n=6 k=2",
    "at-most n=6 d=1",
)
KNOWN_FAMILIES += ("at-most n=6 d=2", "warmuth", "proper-lower-bound d=2 k=3", "proper-lower-bound-small d=3 k=4")

BASELINE_PROGRAM = """
import sys, time, numpy as np
from sklearn.svm import SVC
table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
points, labels = np.ascontiguousarray(table[:, :-1]), table[:, -1]
start_time = time.perf_counter()
model = SVC(kernel="linear", C=1e6).fit(points, labels)
print([time.perf_counter() - start_time, int((((points @ model.coef_[0] + model.intercept_) > 0) != labels).sum())])
"""

Row = list[object]


def build_tables(settings: Settings) -> Iterator[Table]:
    header = ["points", "dimension", "gap", "kept", "learn (s)", "SVC.fit (s)", "process (s)", "SVC process (s)"]
    yield Table("svm", [*header, "SVC mistakes"], generate_svm_rows(settings))
    yield Table("simulate", ["learner", "one thread (s)", "all threads (s)"], generate_simulation_rows(settings))
    yield Table("compression", ["class", "size", "time (s)"], generate_compression_rows(settings))
    yield Table("maximum", ["class", "concepts", "d", "time (s)"], generate_maximum_rows(settings))


def generate_family(text: str) -> hs.ConceptClass:
    name, *parameters = text.split()
    return hs.families.generate(name, **dict(parameter.split("=") for parameter in parameters))


def generate_separable_points(count: int, dimension: int, gap: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gaussian points, labelled by a random hyperplane and moved `gap` away from it."""
    rng = np.random.default_rng(seed)
    points, normal = rng.normal(size=(count, dimension)), rng.normal(size=dimension)
    normal /= np.linalg.norm(normal)
    labels = points @ normal > 0.3
    return points + gap * np.outer(2 * labels - 1, normal), labels


def generate_svm_rows(settings: Settings) -> Iterator[Row]:
    hs.learn(hs.PointSet([0, 1], labels=[0, 1]))
    cases = [(100_000, 10, 0.5), (100_000, 10, 0.05), (100_000, 10, 0.0), (20_000, 50, 0.05)]
    for count, dimension, gap in (case for case in cases if settings.is_selected(str(case))):
        points, labels = generate_separable_points(count, dimension, gap, settings.seed)
        fit, seconds = time_call(lambda x, y: hs.learn(hs.PointSet(x, labels=y)), points, labels)
        assert fit.positive == np.flatnonzero(labels).tolist()
        with tempfile.TemporaryDirectory() as directory:
            file, header = Path(directory, "points.csv"), ",".join([*(f"x{i}" for i in range(dimension)), "label"])
            np.savetxt(file, np.column_stack([points, labels]), "%.17g", ",", header=header, comments="")
            run = run_helly("learn", file, "--learner", "svm", "--json")
            assert len(run.parse_json()["positive"]) == labels.sum()
            baseline = (
                run_process(sys.executable, "-c", BASELINE_PROGRAM, file, limit=BASELINE_TIMEOUT_SECONDS)
                if find_spec("sklearn")
                else None
            )
        baseline_cells = [None] * 3 if baseline is None else [f"> {BASELINE_TIMEOUT_SECONDS}"] * 2 + [None]
        if baseline is not None and not baseline.status:
            baseline_cells = [baseline.parse_json()[0], baseline.seconds, baseline.parse_json()[1]]
        yield [
            f"{count:,}",
            dimension,
            str(gap),
            len(fit.kept),
            seconds,
            baseline_cells[0],
            run.seconds,
            *baseline_cells[1:],
        ]


def generate_simulation_rows(settings: Settings) -> Iterator[Row]:
    matrix = np.random.default_rng(settings.seed).permutation(hs.families.intervals(100).matrix())
    concepts = hs.ConceptClass.from_matrix(matrix)
    for learner in filter(
        settings.is_selected, ("proper", "erm", "worst-erm", "majority", "closure", "maximum", "one-inclusion")
    ):
        hs.simulate(concepts, learner, [1000], 30)
        runs = [hs.simulate(concepts, learner, [1000], 1000, threads=threads) for threads in (1, None)]
        assert runs[0].curves == runs[1].curves
        yield [f"`{learner}`", *(run.seconds for run in runs)]


def generate_compression_rows(settings: Settings) -> Iterator[Row]:
    if settings.is_selected("known"):
        slowest = max(hs.compression(generate_family(text), True, True).seconds for text in KNOWN_FAMILIES)
        yield [f"the slowest of {len(KNOWN_FAMILIES)} from known families", None, slowest]
    for n, sizes in RANDOM_SIZES.items():
        for m in (m for m in sizes if settings.is_selected(f"{n} x {m}")):
            chosen = np.random.default_rng(settings.seed).choice(1 << n, m, replace=False)
            concepts = hs.ConceptClass.from_matrix(chosen[:, None] >> np.arange(n) & 1)
            result = hs.compression(concepts, True, True, time_limit=COMPRESSION_TIME_LIMITS[n])
            yield [f"random, {n} x {m}", result.summary, result.seconds]


def generate_maximum_rows(settings: Settings) -> Iterator[Row]:
    classes = {
        f"cells of {n} hyperplanes in R^{d}": generate_arrangement_class(n, d, settings.seed)
        for n, d in ((12, 3), (24, 2), (16, 5))
    }
    classes |= {f"`{text}`": generate_family(text) for text in ("intervals n=200", "at-most n=14 d=7")}
    for name in filter(settings.is_selected, classes):
        scheme, seconds = time_call(hs.learners.stable_scheme, "maximum", classes[name])
        assert not hs.learners.check_scheme(classes[name], scheme, samples=50).counterexamples
        yield [name, len(classes[name]), scheme.size, seconds]
