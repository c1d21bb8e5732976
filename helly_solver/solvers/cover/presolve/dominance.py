"""The unit and dominance rules, applied to a fixed point, and then the connected components.

- The only element of a set is chosen, and so is an element of cost 0.
- A set that contains another set is removed.
- An element is removed if another element that costs no more is in all of its sets.

Each rule preserves the optimum. In the incidence graph, both kinds of dominance mean that the neighbours of one node
are a subset of those of another, so they share one test. The nodes are the elements, followed by the sets.
"""

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import inline, is_cancelled, kernel, make_bit_mask
from helly_solver.solvers.cover.problem import CoverProblem, widen_index

REMOVED, FORCED = -1, -2  # stored instead of a node's neighbour count
HEAD, TAIL = range(2)  # of the queue, which is a ring buffer

State = tuple[Array, Array, Array, Array]  # `queue_ends`, `queue`, `is_queued`, and the neighbour `counts`


def remove_dominated(problem: CoverProblem, context: SolveContext) -> tuple[Array, Array, Array]:
    """Return the mask of the forced elements, and the component of each element and of each set (-1 if removed)."""
    context.raise_if_cancelled()
    sets, sets_by_element, element_count = problem.sets, problem.sets_by_element, problem.sets.universe
    context.raise_if_cancelled()
    offsets = np.append(sets_by_element.offsets[:-1], sets.offsets + len(sets.members))
    neighbours = np.append(sets_by_element.members + np.int32(element_count), sets.members)
    counts, costs, params = np.diff(offsets), problem.costs, context.params.cover
    if problem.has_bigint_costs:  # the rules only compare costs, so their ranks suffice
        costs = np.unique(np.append(0, costs), return_inverse=True)[1][1:]
    queue = np.append(np.arange(element_count), element_count + np.argsort(sets.sizes, kind="stable"))
    state = np.array([0, len(queue)]), queue, np.ones(len(queue), bool), counts
    signatures, labels = np.zeros_like(counts), np.full_like(counts, -1)
    max_steps = params.dominance_base_steps + params.dominance_steps_per_entry * len(neighbours)
    _apply_rules.select_implementation(16 * problem.size)(
        offsets, neighbours, costs, state, signatures, labels, max_steps, context.token.flag
    )
    context.raise_if_cancelled()
    return counts[:element_count] == FORCED, labels[:element_count], labels[element_count:]


@kernel
def _remove_node(v: int, offsets: Array, neighbours: Array, state: State) -> None:
    queue_ends, queue, is_queued, counts = state
    counts[v] = REMOVED
    for i in range(offsets[v], offsets[v + 1]):
        u = neighbours[i]
        if counts[u] > 0:
            counts[u] -= 1
            if not is_queued[u]:
                is_queued[u], queue[queue_ends[TAIL] % len(queue)] = True, u
                queue_ends[TAIL] += 1


@inline
def _test_inclusion(v: int, u: int, offsets: Array, neighbours: Array, counts: Array) -> int:
    """Test whether u has all the neighbours of v. Return the steps used, negated if it does not."""
    low = offsets[u]
    for i in range(offsets[v], offsets[v + 1]):
        if counts[neighbours[i]] > 0:
            high = offsets[u + 1] - 1
            while low < high and neighbours[low] < neighbours[i]:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if neighbours[middle] < neighbours[i] else (low, middle)
            if neighbours[low] != neighbours[i]:
                return 8 * (offsets[v] - i - 1)
    return 8 * counts[v]


@kernel
def _label_components(
    offsets: Array, neighbours: Array, counts: Array, stack: Array, labels: Array, cancel_flag: Array
) -> None:
    component_count = 0
    for root in range(len(counts)):
        if counts[root] > 0 and labels[root] < 0:
            labels[root], stack[0], stack_size = component_count, root, 1
            while stack_size and not is_cancelled(cancel_flag):
                stack_size -= 1
                v = stack[stack_size]
                for i in range(offsets[v], offsets[v + 1]):
                    u = neighbours[i]
                    if counts[u] > 0 and labels[u] < 0:
                        labels[u], stack[stack_size] = component_count, u
                        stack_size += 1
            component_count += 1


@kernel
def _apply_rules(
    offsets: Array,
    neighbours: Array,
    costs: Array,
    state: State,
    signatures: Array,
    labels: Array,
    remaining_steps: int,
    cancel_flag: Array,
) -> None:
    queue_ends, queue, is_queued, counts = state
    element_count = len(costs)
    for v in range(len(counts)):
        for i in range(offsets[v], offsets[v + 1]):
            signatures[v] |= make_bit_mask(neighbours[i])
    while queue_ends[HEAD] < queue_ends[TAIL] and not is_cancelled(cancel_flag):
        v = queue[queue_ends[HEAD] % len(queue)]
        queue_ends[HEAD] += 1
        is_queued[v] = False
        is_set = v >= element_count
        is_forced = counts[v] == 1 if is_set else costs[v] == 0
        if counts[v] <= 0 or (remaining_steps < 0 and not is_forced):
            continue
        rarest, signature = -1, 0
        for i in range(offsets[v], offsets[v + 1]):
            u = neighbours[i]
            if counts[u] > 0:
                signature |= make_bit_mask(u)
                if rarest < 0 or counts[u] < counts[rarest]:
                    rarest = u
        signatures[v] = signature
        if is_forced:
            x = rarest if is_set else v
            counts[x] = FORCED
            for i in range(offsets[x], offsets[x + 1]):
                u = widen_index(neighbours[i])
                if counts[u] > 0:
                    _remove_node(u, offsets, neighbours, state)
            continue
        remaining_steps -= offsets[v + 1] - offsets[v]
        for i in range(offsets[rarest], offsets[rarest + 1]):
            u = widen_index(neighbours[i])
            remaining_steps -= 1
            if signature & ~signatures[u] or counts[u] < counts[v] or u == v or not (is_set or costs[u] <= costs[v]):
                continue
            signed_steps = _test_inclusion(v, u, offsets, neighbours, counts)
            remaining_steps -= abs(signed_steps)
            if signed_steps > 0:
                _remove_node(u if is_set else v, offsets, neighbours, state)
                if not is_set:
                    break
    _label_components(offsets, neighbours, counts, queue, labels, cancel_flag)
