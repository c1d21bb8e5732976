"""Tabu search for a no-clash map: t points for each concept, such that no two concepts agree with each other's samples.

A move replaces one point of a clashing concept. The search takes the move that leaves the fewest clashes, unless it
restores a recently removed point (as TabuCol does for colourings). Each concept stores the bitset of the concepts whose
samples it agrees with, so one intersection counts the clashes after a move.
"""

from collections.abc import Mapping

import numpy as np

from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, pack_bits
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import count_trailing_zeros, inline, is_cancelled, kernel, make_bit_mask, popcount
from helly_solver.runtime.random import draw_random_index

RANDOM_STATE, MOVE_COUNT, CLASH_COUNT = range(3)  # indices of `state`; `draw_random_index` uses the first


class NoClashTabuSearch:
    """The search starts from the sets of `initial_map`, truncated or padded to `size` points."""

    def __init__(self, sets: SetSystem, initial_map: Mapping[int, list[int]], size: int, seed: int) -> None:
        matrix, rng = sets.to_matrix(), np.random.default_rng(seed)
        self.chosen = rng.integers(sets.universe, size=(len(sets), size))
        for concept, points in initial_map.items():
            self.chosen[concept, : len(points)] = points[:size]
        self.columns, all_concepts = np.ascontiguousarray(pack_bits(matrix.T).T), pack_bits(np.ones(len(sets), bool))
        self.state = np.array([rng.integers(1 << 62), 0, 0])
        agreeing, agreed = np.zeros((2, len(sets), len(all_concepts)), np.int64)
        scratch = (np.zeros(shape, np.int64) for shape in (len(sets), len(sets), matrix.shape, sets.universe))
        self.arrays = (
            self.columns,
            matrix - np.int64(1),
            all_concepts,
            self.chosen,
            agreeing,
            agreed,
            *scratch,
            self.state,
        )

    def find_map(self, max_moves: int, context: SolveContext) -> dict[int, list[int]] | None:
        """Return a map without clashes, or None if `max_moves` further moves find none."""
        params, state, (concept_count, size) = context.params.teaching, self.state, self.chosen.shape
        move_steps = params.tabu_examined_concepts * size * self.columns.size + 4 * concept_count
        last_move = state[MOVE_COUNT] + max_moves
        while (done := int(state[MOVE_COUNT])) < last_move:
            count = int(min(last_move - done, 1 + 3 * done, 1 + params.tabu_slice_steps // move_steps))
            with context.measure_solver("no-clash-tabu", "moves") as record:
                run_moves = _run_moves.select_implementation(count * move_steps + concept_count**2)
                run_moves(count, params.tabu_examined_concepts, params.tabu_tenure, context.token.flag, *self.arrays)
                record.work += int(state[MOVE_COUNT]) - done
            context.raise_if_cancelled()  # first, because a cancelled kernel may not have counted all clashes
            if not state[CLASH_COUNT]:
                return {concept: sorted(set(points)) for concept, points in enumerate(self.chosen.tolist())}
        return None


@kernel
def _run_moves(
    move_count: int,
    max_examined: int,
    tenure: int,
    flag: Array,
    columns: Array,  # by word and point: the concepts that contain the point
    flips: Array,  # by concept and point: the mask that turns the column into the concepts that agree there
    all_concepts: Array,
    chosen: Array,
    agreeing: Array,  # for each concept, the others that agree with its sample
    agreed: Array,  # the transpose: the others whose samples it agrees with
    clash_counts: Array,
    clashing: Array,
    tabu_until: Array,
    counts: Array,
    state: Array,
) -> None:
    if not state[MOVE_COUNT]:
        for concept in range(len(chosen)):
            if is_cancelled(flag):
                return
            state[CLASH_COUNT] += _update_clashes(
                columns, flips, all_concepts, chosen, concept, agreeing, agreed, clash_counts
            )
    for _ in range(move_count):
        if not state[CLASH_COUNT] or is_cancelled(flag):
            return
        state[MOVE_COUNT] += 1
        now, count = state[MOVE_COUNT], 0
        for concept in range(len(chosen)):
            clashing[count] = concept
            count += clash_counts[concept] > 0
        best_key, best_concept, best_slot, best_point = 1 << 62, clashing[0], 0, chosen[clashing[0], 0]
        for i in range(min(count, max_examined)):
            concept = clashing[i if count <= max_examined else draw_random_index(count, state)]
            for slot in range(chosen.shape[1]):
                _count_clashes(columns, flips[concept], chosen[concept], slot, agreed[concept], counts)
                counts[chosen[concept, slot]] = len(chosen)
                key = _find_best_key(counts, tabu_until[concept], now, draw_random_index(1 << 31, state))
                key -= clash_counts[concept] << 40
                if key < best_key:
                    best_key, best_concept, best_slot, best_point = key, concept, slot, key & 0xFFFFFF
        duration = draw_random_index(tenure, state) + min(count, max_examined)
        tabu_until[best_concept, chosen[best_concept, best_slot]] = now + duration
        chosen[best_concept, best_slot] = best_point
        state[CLASH_COUNT] += _update_clashes(
            columns, flips, all_concepts, chosen, best_concept, agreeing, agreed, clash_counts
        )


@inline
def _count_clashes(columns: Array, flips: Array, points: Array, slot: int, others: Array, counts: Array) -> None:
    """Count, for each point, the `others` that would agree with the sample if that point replaced `points[slot]`."""
    for x in range(len(counts)):
        counts[x] = 0
    for word in range(len(others)):
        mask = others[word]
        for other_slot in range(len(points)):
            if other_slot != slot:
                mask &= columns[word, points[other_slot]] ^ flips[points[other_slot]]
        for x in range(len(counts)):
            counts[x] += popcount(mask & (columns[word, x] ^ flips[x]))


@inline
def _find_best_key(counts: Array, tabu_until: Array, now: int, salt: int) -> int:
    """Return the minimum key of a point that is not tabu: its count, then 16 bits that break ties, then the point."""
    best_key = 1 << 62
    for x in range(len(counts)):
        count = counts[x] if tabu_until[x] < now else 1 << 20
        best_key = min(best_key, count << 40 | ((x + salt) * salt >> 15 & 0xFFFF) << 24 | x)
    return best_key


@inline
def _update_clashes(
    columns: Array,
    flips: Array,
    all_concepts: Array,
    chosen: Array,
    concept: int,
    agreeing: Array,
    agreed: Array,
    clash_counts: Array,
) -> int:
    """Update the bitsets and counts for the sample of `concept`, and return the change in the number of clashes."""
    previous_count = clash_counts[concept]
    for word in range(len(all_concepts)):
        mask = all_concepts[word] & ~make_bit_mask(concept) if word == concept >> 6 else all_concepts[word]
        for point in chosen[concept]:
            mask &= columns[word, point] ^ flips[concept, point]
        changed, agreeing[concept, word] = mask ^ agreeing[concept, word], mask
        while changed:
            other = 64 * word + count_trailing_zeros(changed)
            changed &= changed - 1
            agreed[other, concept >> 6] ^= make_bit_mask(concept)
            if agreed[concept, word] & make_bit_mask(other):
                change = 1 if mask & make_bit_mask(other) else -1
                clash_counts[other] += change
                clash_counts[concept] += change
    return clash_counts[concept] - previous_count
