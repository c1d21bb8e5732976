"""`helly search`, compared with the enumeration of all classes on a few points."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from itertools import permutations
from pathlib import Path

import pytest
from oracles.search import (
    NUMERIC_NAMES,
    ORACLES,
    RELATIONS,
    compute_orbits,
    compute_value,
    list_satisfying,
    permute_concept,
    satisfies_condition,
)
from samples import SCALE, list_rows

import helly_solver as hs
from helly_solver.cluster.task_pool import TaskLostError, ThreadTaskPool
from helly_solver.encodings.conditions import PROPERTIES, Box, compute_boxes
from helly_solver.encodings.symmetry import SubsetLattice, parse_group
from helly_solver.params import SolverParams
from helly_solver.params.synthesis import SynthesisParams
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.processes import WorkerProcess
from helly_solver.synthesis import worker_pool
from helly_solver.synthesis.examples import compute_canonical_form
from helly_solver.synthesis.solver import ClassSolver

SEPARATION = ["vc=2", "recursive-teach>=3"]
HARD_QUERY = ("--points", 11, "--where", "vc=3", "--where", "recursive-teach>=6")
SMALL_CUBES = SolverParams(synthesis=SynthesisParams(min_cube_length=7, cube_seconds=0.5))  # all in this process


def generate_conditions(rng, points, count):
    def generate_condition():
        if rng.random() < 0.2:
            return rng.choice(("", "not ")) + rng.choice(PROPERTIES)
        name = rng.choice(NUMERIC_NAMES)
        number = rng.randint(0, 2**points if name == "concepts" else points)
        other = f"{rng.choice(NUMERIC_NAMES)} {rng.choice(('+0', '+0', '+1', '-1'))}"
        return f"{name} {rng.choice(list(RELATIONS))} {rng.choice((number, number, other))}"

    return [generate_condition() for _ in range(count)]


def list_all_models(box, lattice):
    """List the classes without verifying them by the query solvers, which would only cost time."""
    classes, rest = ClassSolver(box, lattice, SolveContext(), enumerates=True).solve_cube((), 100, SolveContext())
    assert not rest
    return classes


@pytest.mark.parametrize("points", [1, 2, 3, 4])
@pytest.mark.parametrize("name", [*NUMERIC_NAMES, *PROPERTIES])
def test_formula_models_match_enumeration_for_each_value(points, name):
    if points == 4 and name == "intersection-closed":
        conditions = [name]  # nearly all 3,983 orbits are not
    elif name in PROPERTIES:
        conditions = [name, f"not {name}"]
    else:
        conditions = [f"{name} = {k}" for k in range(2**points + 2 if name == "concepts" else points + 3)]
    for condition in conditions:
        representatives, expected = list_satisfying(points, [condition])
        classes = [
            each for box in compute_boxes(points, [condition]) for each in list_all_models(box, SubsetLattice(points))
        ]
        assert {representatives[each] for each in classes} == expected, condition


@pytest.mark.parametrize("points, count", [(1, 2), (2, 5), (3, 21), (4, 401)])
def test_all_counts_isomorphism_classes(points, count):
    result = hs.search(points, all=True)
    assert (result.status, result.details["count"]) == ("feasible", count)
    assert len({compute_orbits(points)[each] for each in result.class_bitsets}) == count
    assert hs.check(None, result).complete


def test_canonical_forms_distinguish_orbits():
    for flips in (True, False):
        assert all(
            compute_orbits(3, flips)[compute_canonical_form(each, 3, flips, SolveContext())] == representatives
            for each, representatives in compute_orbits(3, flips).items()
        )
        assert len(
            {compute_canonical_form(each, 3, flips, SolveContext()) for each in compute_orbits(3, flips)}
        ) == len(set(compute_orbits(3, flips).values()))


@pytest.mark.parametrize("seed", range(60 * SCALE))
def test_random_searches_match_enumeration_and_are_proved(seed, tmp_path):
    rng = random.Random(seed)
    points = rng.choice((2, 3, 3, 4))
    where = generate_conditions(rng, points, rng.randint(2, 3))
    if seed % 3 == 0:
        where[0] = f"{rng.choice(('recursive-teach', 'no-clash-teach'))} >= {rng.randint(1, 2)}"
    if points == 4:
        where = [text.replace("intersection-closed", "extremal") for text in where]
    representatives, expected = list_satisfying(points, where)
    assert hs.search(points, where, seed=seed).status == ("feasible" if expected else "infeasible"), where
    minimum = hs.search(points, where, minimize="concepts", certificate=tmp_path / "proof", threads=1 + seed % 2)
    assert minimum.value == min(map(len, expected), default=None), where
    report = hs.check(None, json.loads(minimum.to_json()), tmp_path / "proof")
    assert (report.lower, report.upper, report.infeasible) == (minimum.value, minimum.value, not expected)
    assert report.complete
    if points < 4:
        result = hs.search(points, where, all=True, minimize="concepts" if seed % 2 else None)
        assert hs.check(None, result).complete
        expected = [each for each in expected if not seed % 2 or len(each) == minimum.value]
        assert sorted(representatives[each] for each in result.class_bitsets) == sorted(expected), where


@pytest.mark.parametrize("group", ["cyclic", "dihedral", "(1 2)(3 4)", "(1 2 3)", "(1 2), (1 2 3 4)"])
def test_group_formula_has_exactly_the_invariant_classes(group):
    generators, rng = parse_group(group, 4), random.Random(group)
    closed = list_invariant_classes(generators)
    for _ in range(8 * SCALE):
        where = [text.replace("+", "+ ").replace(" -", " - ") for text in generate_conditions(rng, 4, 1)]
        representatives = compute_orbits(4)
        plain = where[0].replace("+ ", "+").replace("- ", "-")
        expected = {
            representatives[each]
            for each in closed
            if satisfies_condition(each if "inter" in plain else representatives[each], 4, plain)
        }
        classes = [
            each for box in compute_boxes(4, where) for each in list_all_models(box, SubsetLattice(4, generators))
        ]
        assert set(classes) <= set(closed) and {representatives[each] for each in classes} == expected, where


def list_invariant_classes(generators):
    tables = [[permute_concept(concept, each) for concept in range(16)] for each in generators]
    return [each for each in compute_orbits(4) if all(table[c] in each for table in tables for c in each)]


def test_group_search_is_never_infeasible_or_optimal(helly):
    assert hs.verify(hs.search(12, ["vc=2", "teach-min>=2"], group="cyclic").classes[0], ["vc=2", "teach-min>=2"]).holds
    minimum = hs.search(5, SEPARATION, group="cyclic", minimize="concepts")
    assert (minimum.status, minimum.lower, minimum.upper) == ("feasible", 1, 10)
    run = helly("search", "--points", 5, "--where", "concepts=3", "--group", "cyclic", "--json")
    assert (run.status, json.loads(run.out)["status"], json.loads(run.out)["group_exhausted"]) == (3, "stopped", True)
    assert hs.search(5, "concepts=3").status == "feasible"


def test_recursive_teaching_above_vc_two_needs_five_points_and_ten_concepts():
    assert hs.search(4, SEPARATION).status == "infeasible"
    result = hs.search(5, SEPARATION, minimize="concepts")
    table = list_rows(result.classes[0])
    assert (result.value, len(table), ORACLES["vc"](table), ORACLES["recursive-teach"](table)) == (10, 10, 2, 3)


def test_no_class_on_seven_points_has_vc_two_and_recursive_teaching_four(tmp_path):
    result = hs.search(7, ["vc=2", "recursive-teach>=4"], certificate=tmp_path / "proof.gz")
    assert result.status == "infeasible" and hs.check(None, result, tmp_path / "proof.gz").infeasible


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_symmetry_breaking_keeps_one_image_of_larger_class(seed):
    """On more than four points, the lexicographic comparisons are truncated."""
    rng, points = random.Random(seed), 6
    concepts = tuple(sorted(rng.sample(range(2**points), rng.randint(5, 14))))
    box = Box.create_unrestricted(points).restrict_range("vc", maximum=compute_value("vc", concepts, points))
    solver = ClassSolver(box, SubsetLattice(points), SolveContext())
    solver.find_class([], SolveContext())

    def is_model(permutation, mask):
        image = {permute_concept(concept, permutation) ^ mask for concept in concepts}
        return solver.sat.native.solve([x if c in image else -x for c, x in enumerate(solver.formula.members)])

    assert any(is_model(permutation, mask) for permutation in permutations(range(points)) for mask in range(2**points))


def test_output_class_is_read_by_other_commands(helly, tmp_path):
    saved, result = tmp_path / "class.csv", tmp_path / "result.json"
    run = helly("search", "--points", 6, "--where", "teach-min>vc", "--where", "vc<=2", "--json", "--output", saved)
    result.write_text(run.out)
    (tmp_path / "class.json").write_text(json.dumps(instance := json.loads(run.out)["witness"]["instance"]))
    assert run.status == 0 and instance["points"] == list("123456")
    for file in (saved, tmp_path / "class.json"):
        assert helly("verify", file, "--claim", "teach-min > vc", "--claim", "points=6").status == 0
        assert helly("check", file, result).status == 0
    assert helly("check", result).status == 0
    lines = [json.loads(line) for line in helly("search", "--points", 2, "--all").out.splitlines()]
    assert len(lines) == 6 and lines[-1]["count"] == 5 and all(line["instance"] for line in lines[:-1])


def test_same_seed_gives_same_class():
    classes = [hs.search(4, "concepts=7", seed=seed, threads=1).class_bitsets for seed in (1, 1, 2, 3, 4, 5)]
    assert classes[0] == classes[1] and len(set(classes)) > 1


def test_repeatedly_lost_cube_gives_stopped_status(monkeypatch):
    def lose_task(*_):
        future = Future()
        future.set_exception(TaskLostError("killed"))
        return future

    monkeypatch.setattr(ThreadTaskPool, "_start_task", lose_task)
    assert hs.search(4, SEPARATION).status == "stopped"


def test_dask_workers_give_same_value(helly):
    pytest.importorskip("distributed")
    run = helly("search", "--points", 5, "--where", "recursive-teach>vc", "--minimize", "concepts", "--workers", 2)
    assert run.status == 0 and ": 10 (optimal" in run.out


def test_time_limit_gives_stopped_status_and_no_certificate(helly, tmp_path):
    run = helly(
        "search", *HARD_QUERY, "--minimize", "concepts", "--time-limit", 0.3, "--json", "--certificate", tmp_path / "p"
    )
    saved = json.loads(run.out)
    assert (run.status, saved["status"], saved["lower"], saved["upper"]) == (3, "stopped", 1, None)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_prints_count_of_listed_classes(number):
    command = [sys.executable, "-m", "helly_solver", "search", "--points", "6", "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline()]
        process.send_signal(number)
        lines += process.stdout.readlines()
    last = json.loads(lines[-1])
    assert (process.returncode, last["status"], last["count"]) == (128 + number, "stopped", len(lines) - 1)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ((0,), "at least 1"),
        ((10**9,), "the limit is 16"),
        ((12,), "a larger group"),
        ((16, "--group", "cyclic"), "a larger group"),
        ((11, "--where", "orient=2"), "the limit is 10"),
        ((4, "--where", "littlestone=2"), "does not support littlestone"),
        ((4, "--where", "vc < net(eps=1/2)"), "does not support net"),
        ((4, "--where", "teach(concept=1)=2"), "does not support teach("),
        ((4, "--where", "vc"), "is not a claim"),
        ((4, "--group", "(1 5)"), "from 1 to 4"),
        ((4, "--group", "(1 2)(2 3)"), "at most once"),
        ((4, "--group", "round"), "group must be cyclic"),
        ((4, "--group", "cyclic", "--certificate", "proof"), "no certificate"),
        ((4, "--certificate", "missing/proof"), "cannot write"),
        ((4, "--output", "missing/class.json"), "cannot write"),
        ((4, "--output", "class.doc"), "end the name in"),
        ((4, "--output", "a.json", "--certificate", "./a.json"), "name the same file"),
        ((4, "--output", "a.json", "--checkpoint", "a.json"), "name the same file"),
        ((4, "--certificate", "a", "--checkpoint", "a"), "name the same file"),
        ((4, "--all", "--output", "class.json"), "one class"),
    ],
)
def test_invalid_input_gives_one_line_error(helly, arguments, cause):
    run = helly("search", "--points", *arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and cause in run.err


def test_split_cubes_cover_entire_search():
    assert hs.search(4, all=True, params=SMALL_CUBES).details["count"] == 401
    assert hs.search(4, "vc<=2", all=True, params=SMALL_CUBES).details["count"] == len(
        list_satisfying(4, ["vc <= 2"])[1]
    )
    result = hs.search(5, SEPARATION, minimize="concepts", params=SMALL_CUBES)
    assert result.value == 10 and {each.solver: each.work for each in result.statistics.solvers}["cube-and-conquer"] > 2


def test_checkpoint_resumes_search_and_rejects_other_query(tmp_path, monkeypatch):
    def run_search(points=4, **options):
        with hs.Cluster(checkpoint=tmp_path / "checkpoint") as cluster:
            return hs.search(points, "vc<=2", all=True, cluster=cluster, threads=1, params=SMALL_CUBES, **options)

    def abort_search(text):
        if "classes" in text:
            raise hs.InputError("killed")

    with pytest.raises(hs.InputError, match="killed"):
        run_search(progress=abort_search)
    assert run_search().details["count"] == (count := len(list_satisfying(4, ["vc <= 2"])[1]))
    monkeypatch.setattr(worker_pool.SolverCache, "run_job", None)  # every outcome is in the checkpoint now
    assert run_search().details["count"] == count
    with pytest.raises(hs.InputError, match="another"):
        run_search(3)
    with pytest.raises(hs.InputError, match="name the same file"):
        run_search(certificate=tmp_path / "checkpoint")


@pytest.mark.parametrize(("death_count", "status"), [(1, "infeasible"), (3, "stopped")])
def test_cube_is_retried_after_worker_process_dies(death_count, status, monkeypatch):
    workers = []

    class DyingWorker(WorkerProcess):
        def call_function(self, token, *arguments):
            workers.append(self)
            return super().call_function(token, *((os._exit, 1) if len(workers) <= death_count else arguments))

    monkeypatch.setattr(worker_pool, "WorkerProcess", DyingWorker)
    params = SolverParams(synthesis=SynthesisParams(max_in_process_points=0))
    assert hs.search(4, SEPARATION, params=params).status == status
    assert workers and all(worker.is_closed for worker in workers)


def test_canonical_form_is_same_in_child_process():
    in_child = SolveContext(params=SolverParams(synthesis=SynthesisParams(max_in_process_edges=0)))
    assert len({compute_canonical_form((1, 2, 7), 3, True, context) for context in (in_child, SolveContext())}) == 1


def list_running_children(process_id):
    texts = [path.read_text() for path in Path(f"/proc/{process_id}/task").glob("*/children")]
    return [child for text in texts for child in text.split() if is_running(child)]


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs the list of children in /proc")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_process_outlives_signalled_command(number):
    command = [sys.executable, "-m", "helly_solver", "search", *map(str, HARD_QUERY), "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            children = wait_until(lambda: list_running_children(process.pid))
            time.sleep(0.3)
        finally:
            process.send_signal(number)
    wait_until(lambda: not any(map(is_running, children)), 5)


def test_result_is_neither_truth_value_nor_number():
    with pytest.raises(TypeError, match=r"\.status"):
        bool(hs.search(4, "teach-min > vc"))
    with pytest.raises(TypeError, match=r"\.value"):
        assert hs.search(2, "vc=1", minimize="concepts") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"where": {"maximum": False}}, "where must be"),
        ({"where": None}, "where must be"),
        ({"where": [("vc", 2)]}, "where must be"),
        ({"all": "false"}, "all must be"),
        ({"minimize": True}, "minimize must be"),
        ({"group": (1, 2, 3)}, "group must be"),
    ],
)
def test_search_rejects_ambiguous_arguments(arguments, message):
    with pytest.raises(hs.InputError, match=message):
        hs.search(3, **arguments)


def test_command_reports_statistics_progress_and_unwritten_output(helly, tmp_path):
    options = "--json", "--verbose", "--seed", 4, "--output", tmp_path / "class.json"
    run = helly("search", "--points", 4, "--where", "teach-min > vc", *options)
    statistics = json.loads(run.out)["statistics"]
    assert statistics["seed"] == 4 and statistics["solvers"] and "cubes closed" in run.err
    assert "class.json was not written" in run.err
