import numpy as np
import pytest
import scipy.linalg
from oracles import stars as oracle
from samples import generate_classes, generate_matrices, list_rows

import helly_solver as hs
from helly_solver.params.stars import StarParams


def test_greedy_samples_are_valid_lower_bounds():
    with_greedy = StarParams(decomposition_min_cells=0, greedy_min_cells=0)
    only_greedy = with_greedy._replace(search_max_cells=0)
    for concepts in generate_classes(60, seed=6):
        for query, solve in (
            (hs.hollow_star, oracle.compute_hollow_star_number),
            (hs.star_number, oracle.compute_star_number),
        ):
            expected = solve(list_rows(concepts))
            assert query(concepts, params=hs.SolverParams(stars=with_greedy)).value == expected
            greedy = query(concepts, params=hs.SolverParams(stars=only_greedy))
            assert greedy.lower <= expected <= greedy.upper


def test_class_too_large_to_search_gets_greedy_bound():
    path = hs.ConceptClass.from_sets([[i, i + 1] for i in range(30_000)] + [[]])
    for query in (hs.hollow_star, hs.star_number):
        result = query(path)
        assert result.status == "stopped"
        assert result.lower >= (15_000 if query is hs.star_number else 3)
    with pytest.raises(hs.InputError, match="too large"):
        hs.hollow_star(path, count=True)


@pytest.mark.parametrize("engine", ["search", "sat"])
def test_block_decomposition_preserves_value(engine):
    blocks, rng = list(generate_matrices(150, 4, 5, seed=5)), np.random.default_rng(5)
    params = hs.SolverParams(stars=StarParams(decomposition_min_cells=0))
    for start in range(0, len(blocks), 3):
        matrix = scipy.linalg.block_diag(*blocks[start : start + 3])
        matrix = matrix[matrix.any(axis=1)] if start % 2 and matrix.any() else matrix
        concepts = hs.ConceptClass.from_matrix(matrix ^ (rng.random(matrix.shape[1]) < 0.3))
        assert hs.hollow_star(concepts, engine=engine, params=params).value == hs.hollow_star(concepts).value
