import numpy as np
import pytest

from helly_solver.runtime.jit import force_mode, kernel
from helly_solver.runtime.random import draw_random_index


@kernel
def fill_with_random_indices(output, count, state):
    for index in range(len(output)):
        output[index] = draw_random_index(count, state)


def generate_reference_words(seed, length):
    """SplitMix64 in unsigned arithmetic."""
    for _ in range(length):
        word = seed = (seed + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        yield word ^ word >> 31


@pytest.mark.parametrize("mode", ["interpreted", "compiled"])
@pytest.mark.parametrize(("seed", "count"), [(0, 2**63 - 1), (-5, 7), (2**63 - 1, 1000)])
def test_draw_random_index_matches_unsigned_reference(mode, seed, count):
    output = np.zeros(50, np.int64)
    with force_mode(mode):
        fill_with_random_indices(output, count, np.array([seed]))
    assert output.tolist() == [word % 2**63 % count for word in generate_reference_words(seed, 50)]
