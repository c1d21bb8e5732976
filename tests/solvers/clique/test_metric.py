import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import pack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.clique.graph import convert_to_integers
from helly_solver.solvers.clique.metric import RangeMetric


def test_distances_span_several_words_and_tiles():
    rng = np.random.default_rng(3)
    matrix = rng.random((1100, 150)) < 0.2
    for masses in (np.ones(150, np.int64), rng.integers(0, 4, 150), rng.integers(1, 10**9, 150)):
        range_masses = matrix @ masses
        distances = range_masses[:, None] + range_masses - 2 * ((matrix * masses.astype(float)) @ matrix.T)
        median, metric = int(np.median(distances)), RangeMetric(SetSystem.from_matrix(matrix), masses, SolveContext())
        expected = convert_to_integers(pack_bits(distances < median))
        assert list(metric.iterate_conflicts(1100, median, SolveContext())) == expected
