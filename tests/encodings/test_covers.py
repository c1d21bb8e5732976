"""The conversion of a set system to clauses."""

from helly_solver.encodings.covers import CHUNK_SIZE, iterate_sets
from helly_solver.model.set_system import SetSystem


def test_iterate_sets_agrees_with_to_lists_across_chunks():
    lists = [[], *(range(size) for size in (3, CHUNK_SIZE - 3, 0, 3 * CHUNK_SIZE, 1, CHUNK_SIZE)), []]
    for count in range(len(lists) + 1):
        sets = SetSystem.from_lists(lists[:count], 3 * CHUNK_SIZE)
        assert list(iterate_sets(sets)) == sets.to_lists()
