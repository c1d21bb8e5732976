import numpy as np
import pytest
from oracles import stars as oracle
from samples import SCALE, generate_classes, list_rows

import helly_solver as hs


def test_search_matches_definitions(kernel_mode):
    for concepts in generate_classes(120):
        assert hs.hollow_star(concepts).value == oracle.compute_hollow_star_number(list_rows(concepts))
        assert hs.star_number(concepts).value == oracle.compute_star_number(list_rows(concepts))


@pytest.mark.parametrize(("point_count", "concept_count"), [(12, 300), (16, 130), (40, 25), (70, 14), (140, 12)])
def test_pruned_search_matches_enumeration(point_count, concept_count):
    rng = np.random.default_rng(point_count)
    for density in [0.2, 0.5, 0.35] * SCALE:
        concepts = hs.ConceptClass.from_matrix(rng.random((concept_count, point_count)) < density)
        assert hs.hollow_star(concepts).value == max(hs.hollow_star(concepts, count=True).witness.sizes)
