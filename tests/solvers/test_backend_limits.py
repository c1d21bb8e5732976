"""A backend that stops at a limit of its own, while the context is not cancelled, proves nothing."""

import re
from pathlib import Path

import numpy as np
import pytest

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.clique import CliqueParams
from helly_solver.solvers.backends import cp_sat


@pytest.mark.parametrize("query", ["doubling", "packing"])
def test_stopped_cp_sat_gives_bounds(monkeypatch, query):
    def stop_search(*_, **__):
        raise hs.Stopped

    concepts = hs.ConceptClass.from_matrix(np.random.default_rng(0).random((120, 12)) < 0.5)
    params = SolverParams(clique=CliqueParams(initial_tabu_work=0))
    expected = hs.ask(query, concepts, eps="1/3").value
    monkeypatch.setattr(cp_sat, "optimize_model", stop_search)
    result = hs.ask(query, concepts, eps="1/3", engine="ilp", params=params)
    assert result.status == "stopped" and result.lower <= expected <= result.upper and result.witness


def test_only_backends_import_solver_libraries():
    package, pattern = Path(hs.__file__).parent, r"(?m)^\s*(from|import) (daqp|igraph|ortools|pysat|pysolvers)\b"
    importers = {path.parent for path in package.rglob("*.py") if re.search(pattern, path.read_text("utf-8"))}
    assert importers == {package / "solvers" / "backends"}
