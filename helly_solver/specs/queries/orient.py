"""The spec of `helly orient`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from helly_solver.model.witness import Name, Witness
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.paths import FilePath
from helly_solver.specs.parameters import Integer, OutputPath, define_parameter
from helly_solver.specs.query import QuerySpec

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True)
class OrientParams:
    max_outdegree: int | None = define_parameter(
        Integer(), "Answer infeasible if every orientation has a larger outdegree.", metavar="K", default=None
    )
    output: FilePath | None = define_parameter(
        OutputPath(), "Write the oriented graph as GraphML.", metavar="FILE", default=None, role="output"
    )


class OrientationWitness(Witness):
    """Each of the `arcs` is [from, to, point]. The density of the subgraph on `dense` proves the lower bound."""

    arcs: list[list[Name]] | None = None
    dense: list[Name]

    def with_vertices(self, vertices: Sequence[Name]) -> Self:
        """Attach the names of all concepts, including the isolated ones. They are not a key of the witness."""
        vars(self)["_vertices"] = vertices
        return self

    def digraph(self) -> "networkx.DiGraph":
        """Return the orientation as a `networkx.DiGraph` on all the concepts. Each arc has the attribute `point`."""
        if self.arcs is None:
            raise InputError("the witness has no arcs, because no orientation is within max_outdegree")
        return build_networkx_graph(vars(self).get("_vertices", self.dense), self.arcs, is_directed=True)


def build_networkx_graph(vertices: Iterable[Name], arcs: Iterable[list[Name]], is_directed: bool) -> "networkx.Graph":
    import networkx

    graph = networkx.DiGraph() if is_directed else networkx.Graph()
    graph.add_nodes_from(vertices)
    graph.add_edges_from((tail, head, {"point": point}) for tail, head, point in arcs)
    return graph


SPEC = QuerySpec(
    command="orient",
    summary="Minimum outdegree of the one-inclusion graph",
    example="helly orient instances/warmuth.json --output warmuth.graphml",
    params=OrientParams,
    witness=OrientationWitness,
    minimize=True,
    is_flip_invariant=True,
    engines=("search",),
    has_certificate=True,
    witness_proves_both_bounds=True,
    relations=(("orient", "vc", 0),),
)
