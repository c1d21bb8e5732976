"""Other solvers find the same answer in an exported model."""

import ctypes
import gzip
import json
import shutil
import subprocess
import time
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import ortools
import pytest
from oracles.proofs import (
    generate_queries,
)
from ortools.linear_solver.python import model_builder
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Minisat22
from samples import ROOT

import helly_solver as hs
from helly_solver import families
from helly_solver.checker.proofs.lrat import check_refutation
from helly_solver.exporters.models import MODEL_BUILDERS
from helly_solver.runtime.errors import Stopped

WARMUTH = ROOT / "instances" / "warmuth.json"


def solve_with_highs(path):
    """OR-Tools ships the HiGHS library, which has its own readers of LP and MPS."""
    root = Path(ortools.__file__).parent
    highs = ctypes.CDLL(str(next(root.glob(".libs/*highs*"), None) or pytest.skip("needs HiGHS")))
    highs.Highs_create.restype, highs.Highs_getObjectiveValue.restype = ctypes.c_void_p, ctypes.c_double
    handle = ctypes.c_void_p(highs.Highs_create())
    highs.Highs_setBoolOptionValue(handle, b"output_flag", 0)
    assert highs.Highs_readModel(handle, bytes(path)) >= 0 and highs.Highs_run(handle) >= 0
    status, value = highs.Highs_getModelStatus(handle), highs.Highs_getObjectiveValue(handle)
    highs.Highs_destroy(handle)
    return {7: value, 8: None}[status]  # optimal, infeasible


def solve_with_cp_sat(path):
    model, solver = model_builder.Model(), model_builder.Solver("sat")
    assert model.import_from_mps_file(str(path))
    solver.set_solver_specific_parameters("num_workers:1")
    return None if solver.solve(model) == model_builder.SolveStatus.INFEASIBLE else solver.objective_value


def solve_with_rc2(path):
    with RC2(WCNF(from_file=str(path))) as solver:
        return None if solver.compute() is None else solver.cost


def run_program(name, *arguments):
    command = [shutil.which(name) or pytest.skip(f"needs {name}"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL).stdout


def solve_with_cbc(path):
    log = run_program("cbc", path, "solve", "solution", solution := path.with_suffix(".solution"))
    assert "errors on input" not in log
    status, *_, value = solution.read_text().splitlines()[0].split()
    return {"Optimal": value, "Infeasible": None, "Integer": None}[status]  # the last is "Integer infeasible"


def solve_with_glpk(path):
    reader = "--lp" if path.suffix == ".lp" else "--freemps"
    run_program("glpsol", reader, path, "--write", solution := path.with_suffix(".solution"))
    *_, status, value = next(line for line in solution.read_text().splitlines() if line.startswith("s mip")).split()
    return {"o": value, "n": None}[status]


def solve_model(path, solve=None):
    """Return the optimum that another solver finds in the file, or None if it is infeasible."""
    optimum = (solve or (solve_with_rc2 if path.suffix == ".wcnf" else solve_with_highs))(path)
    return None if optimum is None else Fraction(optimum).limit_denominator(1000)


def is_satisfiable(path):
    with Minisat22() as solver:
        solver.append_formula(CNF(from_file=str(path)).clauses)
        return solver.solve()


def generate_encodable_queries(count, seed):
    for source, query, parameters in generate_queries(count, seed, points=6, concepts=10):
        if query in MODEL_BUILDERS and (query != "teach" or parameters.keys() & {"concept", "labels"}):
            yield source, query, parameters, hs.ask(query, source, threads=1, **parameters).value


each_solver = pytest.mark.parametrize(
    ("suffix", "solve"),
    [
        (".wcnf", solve_with_rc2),
        (".mps", solve_with_cp_sat),
        *product([".lp", ".mps"], [solve_with_highs, solve_with_cbc, solve_with_glpk]),
    ],
)


@each_solver
def test_optimum_of_the_model_gives_the_answer(suffix, solve, tmp_path):
    path = tmp_path / f"query{suffix}"
    for source, query, parameters, value in generate_encodable_queries(15 if solve is solve_with_rc2 else 6, seed=1):
        encoding, optimum = hs.encode(query, source, path, **parameters), solve_model(path, solve)
        assert (None if optimum is None else encoding.answer(optimum)) == value, (query, parameters)


@each_solver
@pytest.mark.parametrize(
    ("sets", "points", "costs", "value"),
    [
        ([], [], None, 0),
        ([], [1, 2], None, 0),
        ([[]], [], None, None),
        ([[1], []], [1, 2], None, None),
        ([[1, 2]], [1, 2, 3], [0, 0, 5], 0),
        ([[1], [2]], [1, 2], ["1234567.125", "0.25"], Fraction("1234567.375")),
        ([[1], [2]], [1, 2], [10**13, 10**13 + 1], 2 * 10**13 + 1),
    ],
)
def test_degenerate_model_means_the_same_in_each_solver(suffix, solve, sets, points, costs, value, tmp_path):
    path = tmp_path / f"query{suffix}"
    encoding = hs.encode("hitting-set", hs.ConceptClass.from_sets(sets, points, costs=costs), path)
    optimum = solve_model(path, solve)
    assert (None if optimum is None else encoding.answer(optimum)) == value


@pytest.mark.parametrize(("query", "value"), [("hollow-star", 4), ("star", 3), ("vc", 2)])
def test_mps_model_of_a_maximum_minimizes(query, value, tmp_path):
    encoding = hs.encode(query, families.warmuth(), path := tmp_path / "query.mps")
    assert "OBJSENSE" not in path.read_text() and path.read_text().startswith(f"* {query} = -optimum\n")
    assert (solve_model(path), encoding.answer(-value)) == (-value, value)


def test_dual_keeps_its_costs_or_is_rejected(tmp_path):
    path, sets = tmp_path / "query.lp", {"a": [1], "b": [2], "both": [1, 2]}
    source = hs.ConceptClass.from_sets(sets, concept_costs=[2, 3, 9])
    for query, dual in (("set-cover", False), ("hitting-set", True)):
        assert hs.encode(query, source, path, dual=dual).answer(solve_model(path)) == 5
        assert 'x3 takes "both"' in path.read_text()
    with pytest.raises(hs.InputError, match="set-cover"):
        hs.encode("hitting-set", hs.ConceptClass.from_sets(sets, costs=[2, 3]), path, dual=True)
    with pytest.raises(hs.InputError, match="does not take the option candidates"):
        hs.encode("set-cover", source, path, candidates=[1])


def test_ignored_key_of_the_instance_is_reported(helly, tmp_path):
    run = helly("encode", "vc", ROOT / "instances" / "weighted.json", "--output", tmp_path / "query.lp")
    assert run.status == 0 and "ignores the weights" in run.err


@pytest.mark.parametrize(
    "labels", ["00000", [0] * 5, np.zeros(5, bool), dict.fromkeys("12345", 0)], ids=lambda labels: type(labels).__name__
)
def test_labels_take_the_forms_of_the_query(labels, tmp_path):
    source, path = hs.read(WARMUTH), tmp_path / "query.wcnf"
    assert (
        hs.encode("teach", source, path, labels=labels).answer(solve_model(path))
        == hs.teach(source, labels="00000").value
    )


def test_formula_and_proof_never_replace_each_other_or_the_input(helly, tmp_path):
    (cnf := tmp_path / "query.cnf").write_text("old")
    (tmp_path / "link").hardlink_to(cnf)
    for lrat in (cnf, tmp_path / "link", tmp_path / "absent" / "proof"):
        with pytest.raises(hs.InputError, match=r"same file|cannot write"):
            hs.encode("vc", families.warmuth(), cnf, bound=3, lrat=lrat)
    instance = Path(shutil.copy(WARMUTH, tmp_path))
    assert helly("encode", "vc", instance, "--bound", 3, "--output", cnf, "--lrat", instance).status == 2
    assert cnf.read_text() == "old" and instance.read_text() == WARMUTH.read_text()


def test_cnf_is_satisfiable_exactly_up_to_the_answer(tmp_path):
    path = tmp_path / "query.cnf"
    for source, query, parameters, value in generate_encodable_queries(15, seed=2):
        better = Fraction(1 if query in ("hollow-star", "star", "vc") else -1, 100)
        cases = (
            [(3, False)] if value is None else [(value, True), (value + better, False), (value - 200 * better, True)]
        )
        for bound, expected in cases:
            encoding = hs.encode(query, source, path, bound=bound, **parameters)
            assert is_satisfiable(path) == expected, (query, parameters, bound)
            assert f"\np cnf {encoding.variables} {encoding.clauses}\n" in path.read_text()


def test_decimal_costs_are_kept_and_other_rationals_are_scaled(tmp_path):
    for cost, meaning in (("0.25", "hitting-set = optimum"), ("1/3", "hitting-set = optimum / 3")):
        source = hs.ConceptClass.from_sets([["a", "b"], ["c"]], costs={"a": cost})
        assert hs.encode("hitting-set", source, tmp_path / "q.lp").meaning == meaning
    assert solve_model(tmp_path / "q.lp") == 4


@each_solver
def test_names_cannot_end_their_comments(suffix, solve, tmp_path):
    names = ["a\nh 0", 'x"\r\nEnd', "=1,$<", "ε\u2028ENDATA", "long " * 400]
    source = hs.ConceptClass.from_sets([[name] for name in names])
    hs.encode("hitting-set", source, path := tmp_path / f"q{suffix}")
    assert solve_model(path, solve) == 5
    lines = path.read_text("ascii").splitlines()
    assert max(map(len, lines)) < 255
    assert [json.loads(line.partition(" takes ")[2]) for line in lines[1:5]] == names[:4]


def test_costs_beyond_the_range_of_a_format_are_rejected(tmp_path):
    source = hs.ConceptClass.from_sets([["a", "b"], ["b", "c"]], costs=[2**70, 2**71 + 1, 2**70])
    for suffix in (".wcnf", ".lp", ".mps"):
        with pytest.raises(hs.InputError, match="too large"):
            hs.encode("hitting-set", source, tmp_path / f"q{suffix}")
    assert not list(tmp_path.iterdir())
    for bound in (2**71 - 1, 2**71):
        hs.encode("hitting-set", source, tmp_path / "q.cnf", bound=bound)
        assert is_satisfiable(tmp_path / "q.cnf") == (bound == 2**71)


def test_command_writes_a_refutation_only_if_one_exists(helly, tmp_path):
    cnf, lrat = tmp_path / "q.cnf.gz", tmp_path / "q.lrat"
    run = helly("encode", "hollow-star", WARMUTH, "--bound", 4, "--output", cnf, "--lrat", lrat)
    assert run.status == 1 and "no refutation" in run.err and not list(tmp_path.iterdir())
    run = helly("encode", "hollow-star", WARMUTH, "--bound", 5, "--output", cnf, "--lrat", lrat, "--json")
    assert run.status == 0 and json.loads(run.out)["meaning"] == "satisfiable exactly if hollow-star >= 5"
    check_refutation(CNF(from_string=gzip.decompress(cnf.read_bytes()).decode()).clauses, lrat.read_text().splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("orient q.lp", "has no encoding"),
        ("vc q.txt", "must end in"),
        ("vc q.cnf", "needs a bound"),
        ("vc q.cnf --bound many", "not a number"),
        ("vc q.lp --bound 2", "only a .cnf"),
        ("vc q.lp --eps 1/2", "takes no eps"),
        ("net q.lp", "needs eps"),
        ("teach q.lp", "needs concept or else labels"),
        ("teach q.lp --labels 01", "2 labels"),
        ("teach q.lp --concept nobody", "no concept named"),
        ("vc absent/q.lp", "cannot write"),
    ],
)
def test_invalid_request_is_an_input_error(helly, arguments, message, tmp_path):
    query, name, *rest = arguments.split()
    run = helly("encode", query, WARMUTH, "--output", tmp_path / name, *rest)
    assert run.status == 2 and message in run.err and not list(tmp_path.iterdir())


def test_stopped_encoding_writes_nothing(tmp_path):
    with pytest.raises(Stopped):
        hs.encode("star", hs.families.warmuth(), tmp_path / "q.cnf", bound=4, lrat=tmp_path / "q.lrat", time_limit=0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("query", "name"), [("hollow-star", "query.mps"), ("vc", "query.wcnf.gz")])
def test_large_encoding_stops_at_the_time_limit(query, name, tmp_path):
    source, start_time = (
        families.random(1500 if query == "hollow-star" else 400, 2000 if query == "hollow-star" else 500, "1/2", 1),
        time.monotonic(),
    )
    with pytest.raises(Stopped):
        hs.encode(query, source, tmp_path / name, time_limit=0.2)
    assert time.monotonic() - start_time < 20 and not list(tmp_path.iterdir())
