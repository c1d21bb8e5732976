import numpy as np
import pytest
from samples import SCALE

import helly_solver as hs
from helly_solver import families
from helly_solver.params.stars import StarParams
from helly_solver.runtime import jit


def generate_symmetric_classes(count):
    """Yield classes that are closed under a rotation of the points, which may also flip labels."""
    rng = np.random.default_rng(4)
    for _ in range(count * SCALE):
        point_count = rng.integers(6, 13)
        flips, shift = rng.random(point_count) < rng.choice([0, 0.2]), rng.integers(1, 4)
        blocks = [rng.random((rng.integers(1, 5), point_count)) < 0.4]
        for _ in range(2 * point_count):
            blocks.append(np.roll(blocks[-1], shift, axis=1) ^ flips)
        yield hs.ConceptClass.from_matrix(np.vstack(blocks))


@pytest.mark.parametrize("query", [hs.hollow_star, hs.star_number])
def test_orbital_branching_preserves_value(query):
    classes = [families.subsets(9, 4), families.projective_plane(3), families.parities(4)]
    classes += generate_symmetric_classes(12)
    expected = [query(concepts).value for concepts in classes]
    params = hs.SolverParams(stars=StarParams(root_work_limit=0, node_work_limit=1))
    with jit.force_mode("compiled"):
        results = [query(concepts, params=params, threads=1 + index % 2) for index, concepts in enumerate(classes)]
    assert [result.value for result in results] == expected
    assert any(record.solver == "automorphisms" and record.work for record in results[2].statistics.solvers)
