"""Maximum clique as SAT and as an integer program. Each has one variable for each vertex, true if it is selected."""

from collections.abc import Iterator, Sequence

from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import Formula, SatSolver
from helly_solver.solvers.clique.graph import (
    CliqueBounds,
    Graph,
    find_first_vertex,
    find_greedy_colouring,
    iterate_vertices,
)


def solve_by_sat(graph: Graph, bounds: CliqueBounds, context: SolveContext) -> None:
    """Bound the number of colour classes without a selected vertex: a totalizer over the vertices would be larger."""
    classes = find_greedy_colouring(graph, context)
    with SatSolver(context) as solver:
        selected, skipped = solver.create_variables(len(graph)), solver.create_variables(len(classes))
        for v, conflicts in enumerate(graph):
            context.raise_if_cancelled()
            solver.clauses += ([-selected[v], -selected[u]] for u in iterate_vertices(conflicts & ((1 << v) - 1)))
        for skip, members in zip(skipped, classes, strict=True):
            solver.add_clause([skip, *(selected[v] for v in members)])
        more_than = solver.add_totalizer(skipped, len(classes) - bounds.best_objective)
        while not bounds.is_closed:
            solver.add_clause([-more_than[len(classes) - bounds.best_objective - 1]])
            if solver.solve():
                clique = sorted(variable - 1 for variable in solver.get_true_variables() if variable in selected)
                bounds.update_incumbent(len(clique), clique, "sat")
            else:
                bounds.update_bound(bounds.best_objective, "sat")


def solve_by_ilp(graph: Graph, bounds: CliqueBounds, context: SolveContext, **parameters: float) -> None:
    """Select more vertices than the incumbent has, with at most one from each set of a cover of the conflicts."""
    from helly_solver.solvers.backends.cp_sat import build_model, optimize_model, sum_variables

    def decode_solution(values: Sequence[int]) -> tuple[int, list[int]]:
        clique = [v for v, value in enumerate(values) if value]
        return len(clique), clique

    model, cutoff = build_model(Formula(len(graph)), context), bounds.best_objective
    for members in _cover_conflicts(graph, context):
        model.proto.constraints.add().at_most_one.literals.extend(members)
    size = sum_variables(model, range(len(graph)), context)
    model.add(size > cutoff)
    model.maximize(size)
    if not optimize_model(model, decode_solution, bounds.create_view(inherit_objective=False), context, **parameters):
        bounds.update_bound(cutoff, "ilp")


def _cover_conflicts(graph: Graph, context: SolveContext) -> Iterator[list[int]]:
    """Yield maximal sets of pairwise conflicting vertices until each conflict is in one. Large sets tighten the LP."""
    uncovered = list(graph)
    for v in range(len(graph)):
        context.raise_if_cancelled()
        while uncovered[v] & ~(1 << v):
            members, member_set, candidates = [v], 1 << v, graph[v] ^ (1 << v)
            while candidates:
                members.append(u := find_first_vertex(candidates & uncovered[v] or candidates))
                member_set |= 1 << u
                candidates &= graph[u] ^ (1 << u)
            for u in members:
                uncovered[u] &= ~member_set
            yield members
            context.raise_if_cancelled()
