import numpy as np
from samples import generate_matrices

from helly_solver.model.set_system import CHUNK_SIZE, SetSystem


def test_operations_match_dense_matrix():
    rng = np.random.default_rng(0)
    for matrix in generate_matrices(100, points=40):
        matrix = matrix & (rng.random(matrix.shape) < rng.choice([0.02, 1]))
        sets = SetSystem.from_matrix(matrix)
        columns = rng.permutation(sets.universe)[: rng.integers(3)]
        rows = rng.integers(len(sets), size=4)
        assert (sets.transpose().to_matrix() == matrix.T).all()
        assert (sets.project_onto(columns).to_matrix() == matrix[:, columns]).all()
        assert (sets.take_sets(rows).to_matrix() == matrix[rows]).all()
        assert (sets.flip_elements(columns).to_matrix() == matrix ^ np.isin(np.arange(sets.universe), columns)).all()
        first, group = sets.group_duplicates()
        assert (matrix[first][group] == matrix).all()
        assert len(first) == len(np.unique(matrix, axis=0))


def test_chunked_operations_match_dense_matrix():
    matrix = np.random.default_rng(1).random((3000, 1500)) < 0.5
    sets = SetSystem.from_matrix(matrix)
    assert len(sets.members) > CHUNK_SIZE
    assert np.array_equal(sets.transpose().members, np.nonzero(matrix.T)[1])
    assert np.array_equal(sets.transpose().sizes, matrix.sum(axis=0))
    rows, columns = np.arange(3000)[::-1], np.arange(1500)[::-2]
    assert np.array_equal(sets.take_sets(rows).to_matrix(), matrix[rows])
    assert np.array_equal(sets.project_onto(columns).to_matrix(), matrix[:, columns])
    assert np.array_equal(sets.sum_per_set(np.arange(1500)), matrix @ np.arange(1500))
