import math
import threading
from functools import partial

import pytest
from samples import generate_classes

import helly_solver as hs
from helly_solver.params.stars import StarParams
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.shared_bounds import SharedBounds
from helly_solver.solvers.stars.problem import StarProblem
from helly_solver.solvers.stars.search import build_search_tree
from helly_solver.solvers.stars.upper_bound import UpperBoundTightener


def test_upper_bound_tightening_never_excludes_optimum():
    context = SolveContext(params=hs.SolverParams(stars=StarParams(tightening_time_share=math.inf)))
    for concepts in generate_classes(10, 14, 80, seed=7):
        for query, is_hollow in ((hs.hollow_star, True), (hs.star_number, False)):
            problem, value = StarProblem.from_sets(concepts.sets, is_hollow), query(concepts).value
            bounds = SharedBounds(minimize=False, best_bound=30)
            bounds.update_incumbent(0, [])
            tightener = UpperBoundTightener(partial(build_search_tree, problem), bounds, context)
            while tightener.next_slice_time < math.inf:
                tightener.run_slice_if_due()
            assert value <= bounds.best_bound <= value + 1 + value // 4


@pytest.mark.parametrize("threads", [1, 2])
def test_stopped_search_has_tightened_upper_bound(threads):
    reporting_threads = set()

    def is_tightened(lower, upper):
        reporting_threads.add(threading.current_thread())
        return upper < 70

    result = hs.hollow_star(hs.families.random(100, 1000, "1/2", 1), threads=threads, until=is_tightened)
    assert result.status == "stopped"
    assert result.lower < result.upper < 70
    assert (len(reporting_threads) == 1) == (threads == 1)
