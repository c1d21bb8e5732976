"""Tabu search for a large clique.

A move adds a vertex and removes the members that conflict with it, which are then tabu for a few moves. It adds a
vertex that conflicts with no member if there is one, otherwise with one member, and occasionally an arbitrary vertex.
"""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import count_trailing_zeros, inline, kernel, make_bit_mask
from helly_solver.solvers.clique.graph import CliqueBounds, Graph, convert_to_words


def improve_clique(
    graph: Graph, clique: list[int], work_limit: int, bounds: CliqueBounds, context: SolveContext
) -> None:
    """Search from `clique` until about `work_limit` array operations have found no larger clique."""
    params, count, conflicts = context.params.clique, len(graph), convert_to_words(graph, len(graph), context)
    members, tabu_until = np.zeros(count, np.int64), np.zeros(count, np.int64)
    members[: len(clique)] = clique
    size = best_size = len(clique)
    arrays = (conflicts, members, tabu_until, *np.zeros((2, conflicts.shape[1]), np.int64))
    rng, remaining_work = np.random.default_rng([context.seed, work_limit]), work_limit
    with context.measure_solver("clique-tabu", "moves") as record:
        while remaining_work > 0 and not bounds.is_closed:
            context.raise_if_cancelled()
            move_work = (best_size + 8) * (conflicts.shape[1] + 4)
            draws = rng.integers(1 << 60, size=1 + min(remaining_work, params.slice_work) // move_work)
            size, move_count = _run_moves.select_implementation(remaining_work)(
                draws, size, best_size, record.work, params.tabu_tenure, params.tabu_kick_period, *arrays
            )
            record.work += int(move_count)
            remaining_work -= move_count * move_work
            if size > best_size:
                best_size, remaining_work = size, max(remaining_work, work_limit // 2)
                bounds.update_incumbent(size, members[:size].tolist(), "search")


@kernel
def _run_moves(
    draws: Array,
    size: int,
    best_size: int,
    first_move: int,
    tenure: int,
    kick_period: int,
    conflicts: Array,
    members: Array,
    tabu_until: Array,
    once: Array,  # the vertices that conflict with at least one member
    twice: Array,  # the members, and the vertices that conflict with at least two
) -> tuple[int, int]:
    """Make a move for each random draw, or until the size exceeds `best_size`. Return the size and the move count."""
    count, width = conflicts.shape
    for move in range(len(draws)):
        now, draw = first_move + move, draws[move]
        for w in range(width):
            once[w] = twice[w] = 0
        for slot in range(size):
            member = members[slot]
            for w in range(width):
                twice[w] |= once[w] & conflicts[member, w]
                once[w] |= conflicts[member, w]
            twice[member >> 6] |= make_bit_mask(member)
        random_vertex = (draw >> 20) % count
        v = _find_next_vertex(once, random_vertex, tabu_until, now)
        if v < 0 and draw % kick_period:
            v = _find_next_vertex(twice, random_vertex, tabu_until, now)
        if v < 0:
            v = random_vertex
        kept_count = 0
        for slot in range(size):
            member = members[slot]
            if conflicts[v, member >> 6] & make_bit_mask(member):
                tabu_until[member] = now + 2 + (draw >> 10) % (2 * tenure)
            else:
                members[kept_count] = member
                kept_count += 1
        members[kept_count] = v
        size = kept_count + 1
        if size > best_size:
            return size, move + 1
    return size, len(draws)


@inline
def _find_next_vertex(excluded: Array, start: int, tabu_until: Array, now: int) -> int:
    """Return the first vertex in cyclic order from `start` that is neither excluded nor tabu, or -1."""
    w = start >> 6
    word = ~excluded[w] & -make_bit_mask(start)
    for _ in range(len(excluded) + 1):
        while word:
            v = 64 * w + count_trailing_zeros(word)
            if v < len(tabu_until) and tabu_until[v] <= now:
                return v
            word &= word - 1
        w = w + 1 if w + 1 < len(excluded) else 0
        word = ~excluded[w]
    return -1
