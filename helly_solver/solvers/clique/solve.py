"""Maximum clique: remove dominated vertices, split into components, bound each, and solve those that remain open."""

from dataclasses import dataclass
from functools import partial

from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped
from helly_solver.solvers.clique.encodings import solve_by_ilp, solve_by_sat
from helly_solver.solvers.clique.graph import (
    CliqueBounds,
    Graph,
    build_subgraph,
    compute_degeneracy_order,
    find_greedy_clique,
    find_greedy_colouring,
    iterate_components,
    remove_dominated,
)
from helly_solver.solvers.clique.local_search import improve_clique
from helly_solver.solvers.clique.search import create_clique_tree
from helly_solver.solvers.scheduler import ScheduledSolver, cancel_when_closed, interleave_solvers, race_solvers
from helly_solver.solvers.tree_search import DONE, FOUND, SearchTree, search_tree


@dataclass
class _Component:
    vertices: list[int]  # in the whole graph
    graph: Graph
    clique: list[int]
    upper: int


def solve_maximum_clique(
    graph: Graph, bounds: CliqueBounds, context: SolveContext, engine: str | None = "auto", vertices: int | None = None
) -> None:
    """Close `bounds` on a maximum clique within the set `vertices`, or raise `Stopped`. `best_objective` is a cutoff.

    If `engine` is None, only the heuristic bounds on both sides are recorded.
    """
    params, vertices = context.params.clique, (1 << len(graph)) - 1 if vertices is None else vertices
    if len(graph) > params.min_early_bound_vertices:
        bounds.update_bound(max(len(find_greedy_colouring(graph, context, vertices)), bounds.best_objective or 0))
        if bounds.is_closed:
            return
    with context.measure_solver("clique-presolve", "vertices", work=vertices.bit_count()):
        fixed, components = _decompose_graph(graph, vertices, context)

    def compute_upper() -> int:
        return len(fixed) + sum(component.upper for component in components)

    def publish_bounds(engine_name: str) -> None:
        clique = fixed + [component.vertices[v] for component in components for v in component.clique]
        bounds.update_incumbent(len(clique), sorted(clique), engine_name)
        bounds.update_bound(max(compute_upper(), bounds.best_objective), engine_name)

    def create_component_bounds(component: _Component) -> CliqueBounds:
        def record_bounds(local: CliqueBounds) -> None:
            component.clique, component.upper = local.incumbent or component.clique, local.best_bound
            publish_bounds(local.engine)

        # A clique of at most this size cannot improve the incumbent, even if the other components attain their bounds.
        cutoff = bounds.best_objective - (compute_upper() - component.upper)
        cutoff = max(len(component.clique), cutoff)
        return CliqueBounds(minimize=False, best_bound=component.upper, cutoff=cutoff, listener=record_bounds)

    publish_bounds("search")
    with cancel_when_closed(bounds, context) as child:
        for component in components:
            child.raise_if_cancelled()
            work_limit = min(params.initial_tabu_work, len(component.graph) ** 3)
            improve_clique(component.graph, component.clique, work_limit, create_component_bounds(component), child)
        for component in components if engine else ():
            child.raise_if_cancelled()
            if not (local := create_component_bounds(component)).is_closed:
                _solve_component(component, local, child, engine)
    if engine and not bounds.is_closed:  # a backend has reached a limit of its own, which `child` does not report
        raise Stopped


def _decompose_graph(graph: Graph, active: int, context: SolveContext) -> tuple[list[int], list[_Component]]:
    """Return vertices that some maximum clique contains, and the open components in increasing order of size."""
    fixed, components = [], []
    for vertices in iterate_components(graph, remove_dominated(graph, active, context), context):
        if len(vertices) == 1:
            fixed += vertices
            continue
        subgraph = build_subgraph(graph, vertices, context)
        order = compute_degeneracy_order(subgraph, context)
        subgraph, vertices = build_subgraph(subgraph, order, context), [vertices[v] for v in order]
        clique, upper = find_greedy_clique(subgraph, context), len(find_greedy_colouring(subgraph, context))
        if len(clique) == upper:
            fixed += [vertices[v] for v in clique]
        else:
            components.append(_Component(vertices, subgraph, clique, upper))
    return fixed, sorted(components, key=lambda component: len(component.graph))


def _solve_component(component: _Component, bounds: CliqueBounds, context: SolveContext, engine: str | None) -> None:
    """Run a short branch and bound, which solves most components, then a longer tabu search, then the full search."""
    graph, params = component.graph, context.params.clique
    if engine in ("sat", "ilp"):
        (solve_by_sat if engine == "sat" else solve_by_ilp)(graph, bounds, context)
        return
    tree = create_clique_tree(graph, bounds.best_objective, len(find_greedy_colouring(graph, context)), context)

    def finish_search(child: SolveContext) -> None:
        search_tree(tree, bounds, child, solver="clique-search")
        bounds.update_bound(bounds.best_objective, "search")

    def run_ilp_slice(parent: SolveContext, work_limit: float) -> None:
        with cancel_when_closed(bounds, parent) as child:
            solve_by_ilp(graph, bounds, child, max_deterministic_time=work_limit / params.work_per_ilp_second)

    _run_search_slice(tree, bounds, context, params.initial_search_work)
    improve_clique(graph, component.clique, params.long_tabu_factor * params.initial_search_work, bounds, context)
    if bounds.is_closed:
        return
    if engine == "search" or context.cluster or bounds.best_objective < params.min_ilp_clique_size:
        finish_search(context)
    elif context.threads > 1:
        race_solvers(bounds, context, finish_search, partial(solve_by_ilp, graph, bounds))
    else:
        solvers = [ScheduledSolver(partial(_run_search_slice, tree, bounds)), ScheduledSolver(run_ilp_slice)]
        initial_work = params.work_growth * params.initial_search_work
        interleave_solvers(
            solvers, context, lambda: bounds.is_closed, initial_work=initial_work, growth=params.work_growth
        )


def _run_search_slice(tree: SearchTree, bounds: CliqueBounds, context: SolveContext, work_limit: float) -> None:
    """Resume the search on one thread for `work_limit`, which is the same work interpreted or compiled."""
    max_quota, arrays = context.params.clique.slice_work, (*tree.data, *tree.frames, *tree.scratch)
    quota = min(max_quota, 4 * int(tree.steps))
    with context.measure_solver("clique-search", "kernel calls") as record:
        while work_limit > 0 and not bounds.is_closed:
            context.raise_if_cancelled()
            tree.tighten_cutoff(bounds.best_objective, minimize=False)
            status = tree.step.select_implementation(quota)(
                tree.head, tree.cursor, tree.end, tree.solution, quota, *arrays
            )
            record.work += 1
            if status == FOUND:
                tree.report_solution(bounds, list)
            elif status == DONE:
                bounds.update_bound(bounds.best_objective, "search")
            else:
                work_limit, quota = work_limit - quota, min(max_quota, 2 * quota)
