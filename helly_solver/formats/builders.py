"""Building classes from the arrays that the readers of graphs and hypergraphs produce."""

from collections.abc import Sequence

from helly_solver.formats.numerals import create_numbered_names
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError


def build_numbered_class(
    sets: SetSystem, costs: Array | None = None, concept_costs: Array | None = None, *, chooses_points: bool = False
) -> ConceptClass:
    """Return the class whose points and concepts are numbered from 1. Costs that are all 1 are omitted."""
    poll_cancellation()
    return ConceptClass.from_set_system(
        sets,
        create_numbered_names(sets.universe),
        create_numbered_names(len(sets)),
        costs=_list_costs(costs),
        concept_costs=_list_costs(concept_costs),
        chooses_points=chooses_points,
    )


def build_graph_class(
    vertices: Sequence[str],
    tails: Array,
    heads: Array,
    is_directed: bool | None = False,
    direction_evidence: str | None = None,
    costs: Array | None = None,
) -> ConceptClass:
    """Return the closed neighbourhoods. In a directed graph, a vertex dominates its successors.

    `direction_evidence` is the part of the file that declares the graph directed. Then `is_directed` may be None only
    if every edge has its reverse, so that both readings agree.
    """
    poll_cancellation()
    sets = SetSystem.from_neighbourhoods(tails, heads, len(vertices), bool(is_directed))
    poll_cancellation()
    if is_directed is None and direction_evidence:
        directed_sets = SetSystem.from_neighbourhoods(tails, heads, len(vertices), is_directed=True)
        if len(directed_sets.members) < len(sets.members):
            raise InputError(
                f"the graph is directed ({direction_evidence}): give --directed if a vertex dominates only its "
                "successors, or --no-directed to ignore the directions"
            )
    return ConceptClass.from_set_system(sets, vertices, vertices, costs=_list_costs(costs))


def require_count(line_number: int, declared_count: int, actual_count: int, description: str) -> None:
    if declared_count != actual_count:
        raise InputError(
            f"line {line_number}: the header declares {declared_count:,} {description}, but {actual_count:,} follow"
        )


def _list_costs(costs: Array | None) -> list[int] | None:
    return None if costs is None or (costs == 1).all() else costs.tolist()
