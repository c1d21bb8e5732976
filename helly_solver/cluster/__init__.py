"""Work that outlives one process: distributed over a Dask cluster, saved in a checkpoint, or run on many files."""

from helly_solver.cluster.batches import batch
from helly_solver.cluster.session import Cluster

__all__ = ["Cluster", "batch"]
