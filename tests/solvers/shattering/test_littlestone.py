import pytest
from oracles import shattering as oracle
from samples import generate_classes, list_rows

import helly_solver as hs
from helly_solver.params.shattering import ShatteringParams

NO_PROBE = ShatteringParams(littlestone_probe_slice_count=0, littlestone_incidences_per_slice=10**9)


@pytest.mark.parametrize(
    ("base", "cache_size", "max_cells"), [(NO_PROBE, 8, 99), (NO_PROBE, 1 << 12, 0), (ShatteringParams(), 1 << 12, 99)]
)
def test_littlestone_dimension_matches_definition(kernel_mode, base, cache_size, max_cells):
    params = base._replace(littlestone_cache_size=cache_size, littlestone_matrix_max_cells_per_incidence=max_cells)
    for C in generate_classes(40, 8, 70, seed=4):
        result = hs.littlestone_dimension(C, params=hs.SolverParams(shattering=params))
        assert result.value == oracle.compute_littlestone_dimension(list_rows(C))
