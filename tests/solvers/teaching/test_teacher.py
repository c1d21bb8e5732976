import numpy as np
import pytest
from oracles.teaching import compute_specifying_size
from samples import SCALE, generate_classes, list_rows

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.teaching import TeachingParams
from helly_solver.runtime.arrays import pack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.teaching.specifying import SpecifyingSetSearch
from helly_solver.solvers.teaching.teacher import TeachingSetSolver


def test_specifying_sets_span_several_words(kernel_mode):
    rng, labels = np.random.default_rng(5), np.zeros(3, np.int64)
    for concepts in generate_classes(40, points=8, concepts=60, seed=5):
        labelling, rows = rng.random(len(concepts.points)) < 0.5, list_rows(concepts)
        size = compute_specifying_size(rows, labelling, concepts.points)
        matrix = np.zeros((len(rows), 192), bool)
        matrix[:, rng.permutation([0, 5, 63, 64, 100, 127, 128, 191])[: len(labelling)]] = concepts.matrix() ^ labelling
        search = SpecifyingSetSearch(np.ascontiguousarray(pack_bits(matrix).T))
        points = search.find_set(labels, size, SolveContext())
        assert len(points) == size and (~matrix[:, points].any(axis=1)).sum() <= 1
        assert not size or search.find_set(labels, size - 1, SolveContext()) == size


@pytest.mark.parametrize(("points", "count", "density"), [(16, 90, 0.5), (90, 30, 0.5), (70, 80, 0.06)])
def test_search_agrees_with_sat_on_larger_classes(points, count, density):
    for seed in range(SCALE):
        concepts = hs.ConceptClass.from_matrix(np.random.default_rng(seed).random((count, points)) < density)
        sizes = {name: hs.teaching_set(concepts, name, engine="sat").value for name in concepts}
        assert hs.teaching_dimension(concepts, each=True).witness.sizes == sizes
        assert hs.teaching_dimension(concepts).value == max(sizes.values())


@pytest.mark.parametrize("max_words", [0, 1 << 20])
def test_neighbourhoods_preserve_sizes(max_words):
    teaching = TeachingParams(min_neighbourhood_words=0, max_search_words=max_words, max_greedy_size=3)
    params, densities = SolverParams(teaching=teaching), np.kron(np.eye(12), np.ones((8, 4))) * 0.5 + 0.004
    for seed in range(2 * SCALE):
        concepts = hs.ConceptClass.from_matrix(np.random.default_rng(seed).random(densities.shape) < densities)
        expected = hs.teaching_dimension(concepts, each=True).witness.sizes
        assert TeachingSetSolver(concepts.deviations, SolveContext(params=params)).neighbourhoods.find_subclass(1, 3)
        assert hs.teaching_dimension(concepts, each=True, params=params).witness.sizes == expected
