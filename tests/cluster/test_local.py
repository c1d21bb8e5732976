import os
import socket
import ssl
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import helly_solver as hs
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import Stopped

distributed = pytest.importorskip("distributed")
dask_pool = pytest.importorskip("helly_solver.cluster.dask_pool")


def list_listening_addresses(cluster):
    """Return the listening sockets of this process and of the cluster's workers."""
    processes = [psutil.Process(), *map(psutil.Process, cluster._client.run(os.getpid).values())]
    return [each.laddr for process in processes for each in process.net_connections() if each.status == "LISTEN"]


def test_every_port_is_on_loopback_and_requires_the_certificate(local_cluster):
    addresses = list_listening_addresses(local_cluster)
    assert [address.ip for address in addresses] == ["127.0.0.1"] * 3  # the scheduler and the workers, and no HTTP
    other_context = distributed.Security.temporary().get_connection_args("client")["ssl_context"]
    anonymous_context = ssl.create_default_context()
    for context in (other_context, anonymous_context):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    own_context = local_cluster._local_cluster.security.get_connection_args("client")["ssl_context"]

    def receive_handshake(address, context):
        """Dask sends its handshake to each peer that it accepts."""
        with suppress(ssl.SSLError, ConnectionError), socket.create_connection(address, 60) as connection:
            if context is None:
                connection.sendall(b"GET /health HTTP/1.0\r\n\r\n")
                return b"HTTP" in connection.recv(100)
            with context.wrap_socket(connection) as stream:
                return bool(stream.recv(1))
        return False

    for address in addresses:
        contexts = (own_context, other_context, anonymous_context, None)
        assert [receive_handshake(address, context) for context in contexts] == [True, False, False, False]


def test_script_needs_no_main_guard_and_leaves_no_process_or_file(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import psutil, helly_solver as hs\n"
        "from helly_solver.runtime.context import SolveContext\n"
        "with hs.Cluster(workers=1) as cluster:\n"
        "    print(list(cluster.map(abs, [-1, -2], SolveContext())))\n"
        "print(psutil.Process().children())\n"
    )
    (temporary_directory := tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary_directory)}
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment, timeout=300)
    assert (run.stdout, run.stderr) == ("[1, 2]\n[]\n", "")
    assert not list(temporary_directory.iterdir())


def test_closing_a_map_stops_the_running_tasks(local_cluster, tmp_path):
    code = """
import pathlib, time
from helly_solver.runtime.context import SolveContext
path, context = pathlib.Path({!r}), SolveContext()
path.write_text("running")
while not context.token.is_cancelled:
    time.sleep(0.01)
path.write_text("stopped")
"""
    marker, context = tmp_path / "marker", SolveContext()

    def cancel_when_running():
        while not marker.exists():
            time.sleep(0.01)
        context.token.cancel()

    context.run_tasks(lambda: list(local_cluster.map(exec, [code.format(str(marker))], context)), cancel_when_running)
    for _ in range(2_000):  # the call waits for at most a second, which a loaded machine can exceed
        if marker.read_text() == "stopped":
            break
        time.sleep(0.01)
    assert marker.read_text() == "stopped"


def test_function_is_resent_to_a_worker_that_lacks_it(local_cluster):
    with local_cluster.create_pool(abs, SolveContext()) as pool:
        pool._pending_copies = 0
        task_id, results = pool.submit_task(-3), []
        while not results:
            results = list(pool.collect_results())
    assert results == [(task_id, 3)]


def test_error_of_a_task_is_raised(local_cluster):
    with pytest.raises(TypeError, match="abs"):
        list(local_cluster.map(abs, ["text"], SolveContext()))


def test_worker_of_another_release_is_rejected(local_cluster, monkeypatch):
    monkeypatch.setattr(dask_pool, "compute_source_digest", lambda: "another release")
    with pytest.raises(hs.InputError, match="this release"):
        list(local_cluster.map(abs, [-1], SolveContext()))


def test_lost_scheduler_stops_the_call():
    with hs.Cluster(workers=1) as cluster:
        cluster._local_cluster.close()
        with pytest.raises(Stopped):
            list(cluster.map(abs, [-1], context := SolveContext(60)))
        assert context.token.remaining_seconds > 0


def test_scheduler_and_workers_are_mutually_exclusive():
    with pytest.raises(hs.InputError, match="mutually exclusive"):
        hs.Cluster("tcp://127.0.0.1:1", 2)


@pytest.mark.parametrize("is_listening", [False, True], ids=["closed port", "no handshake"])
def test_unreachable_scheduler_is_reported_after_connect_timeout(is_listening):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if is_listening:
            server.listen()
        cluster = hs.Cluster(f"tcp://127.0.0.1:{server.getsockname()[1]}", connect_timeout=0)
        with pytest.raises(hs.InputError, match=r"cannot connect to the scheduler .* after 1(\.0)? s"), cluster:
            pass


def test_time_limit_of_a_command_bounds_the_connection(helly):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        run = helly("search", "--points", 3, "--scheduler", address, "--time-limit", 0)
    assert run.status == 2 and "cannot connect" in run.err and "after 1 s" in run.err
