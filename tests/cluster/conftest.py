import pytest

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.cluster import ClusterParams


@pytest.fixture(scope="module")
def local_cluster():
    """A real scheduler with two connected worker processes, on loopback."""
    pytest.importorskip("distributed")
    with hs.Cluster(workers=2) as cluster:
        cluster._client.wait_for_workers(2, timeout=120)
        yield cluster


@pytest.fixture
def scheduler_address(local_cluster):
    """The address of `local_cluster`, with its credentials in Dask's configuration, as for a user's own scheduler."""
    import dask

    security = local_cluster._local_cluster.security
    credentials = {"ca-file": security.tls_ca_file, "client.key": security.tls_client_key}
    credentials["client.cert"] = security.tls_client_cert
    with dask.config.set({f"distributed.comm.tls.{key}": value for key, value in credentials.items()}):
        yield local_cluster._local_cluster.address


@pytest.fixture
def tiny_tasks():
    """Parameters with which a task makes one kernel call."""
    durations = {"local_phase_seconds": 0, "ramp_up_task_seconds": 0, "task_seconds": 0}
    return SolverParams(cluster=ClusterParams(**durations, max_tasks_per_second=10**9))
