import pytest
from oracles import stars as oracle
from samples import generate_classes, list_rows

import helly_solver as hs


@pytest.mark.parametrize("engine", ["sat", "ilp"])
def test_encoding_matches_definitions(engine):
    for concepts in generate_classes(40, 5, seed=1):
        assert hs.hollow_star(concepts, engine=engine).value == oracle.compute_hollow_star_number(list_rows(concepts))
        assert hs.star_number(concepts, engine=engine).value == oracle.compute_star_number(list_rows(concepts))


def test_sat_matches_search_beyond_brute_force():
    for concepts in generate_classes(12, 11, 90, seed=3):
        for query in (hs.hollow_star, hs.star_number):
            assert query(concepts).value == query(concepts, engine="sat").value
