import numpy as np
import pytest

import helly_solver as hs
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.chunks import CHUNK_CELLS, count_per_row, map_rows

MATRIX = np.tri(5, CHUNK_CELLS // 2, dtype=bool)


def test_chunks_are_joined_in_order():
    assert count_per_row(MATRIX).tolist() == [1, 2, 3, 4, 5]
    assert count_per_row(MATRIX[:0]).tolist() == []


def test_cancellation_stops_after_current_chunk():
    context, chunk_lengths = SolveContext(), []

    def cancel_context(rows):
        chunk_lengths.append(len(rows))
        context.token.cancel()
        return rows

    with pytest.raises(hs.Stopped):
        context.call_task(lambda: map_rows(cancel_context, MATRIX))
    assert chunk_lengths == [2]
