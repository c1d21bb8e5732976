"""Every threshold that selects or tunes a solver. A proved value depends on none of them.

The sections are named tuples, which are immutable and cost less at start-up than dataclasses.
"""

from typing import NamedTuple

from helly_solver.params.backends import BackendParams
from helly_solver.params.certificates import CertificateParams
from helly_solver.params.clique import CliqueParams
from helly_solver.params.cluster import ClusterParams
from helly_solver.params.compression import CompressionParams
from helly_solver.params.cover import CoverParams
from helly_solver.params.geometry import GeometryParams
from helly_solver.params.graph import GraphParams
from helly_solver.params.learners import LearnerParams
from helly_solver.params.nets import NetParams
from helly_solver.params.shattering import ShatteringParams
from helly_solver.params.stars import StarParams
from helly_solver.params.synthesis import SynthesisParams
from helly_solver.params.teaching import TeachingParams
from helly_solver.params.tree_search import TreeSearchParams


class SolverParams(NamedTuple):
    """One section for each solver package. Solvers read it as `context.params`."""

    tree_search: TreeSearchParams = TreeSearchParams()
    backends: BackendParams = BackendParams()
    cover: CoverParams = CoverParams()
    stars: StarParams = StarParams()
    shattering: ShatteringParams = ShatteringParams()
    graph: GraphParams = GraphParams()
    teaching: TeachingParams = TeachingParams()
    clique: CliqueParams = CliqueParams()
    compression: CompressionParams = CompressionParams()
    nets: NetParams = NetParams()
    geometry: GeometryParams = GeometryParams()
    certificates: CertificateParams = CertificateParams()
    learners: LearnerParams = LearnerParams()
    synthesis: SynthesisParams = SynthesisParams()
    cluster: ClusterParams = ClusterParams()


DEFAULT_PARAMS = SolverParams()
