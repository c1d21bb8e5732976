import os
import threading
from typing import NamedTuple

import psutil
import pytest

from helly_solver.cli.main import main
from helly_solver.runtime import jit

# Dask starts these once for each process, and offers no way to end them.
PERMANENT_THREAD_PREFIXES = ("Dask-Offload", "Profile")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def helly(capsys):
    """Return a function that runs the command in this process."""

    def run_command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run_command


@pytest.fixture(params=["interpreted", "compiled"])
def kernel_mode(request):
    """Run a test once with interpreted kernels and once with compiled ones."""
    with jit.force_mode(request.param):
        yield request.param


@pytest.fixture(autouse=True)
def leak_check(request):
    """Fail a test that leaves a thread or a child process. A cluster that several tests share may start threads."""
    threads, children = set(threading.enumerate()), list_children()
    yield
    new_threads = set() if "local_cluster" in request.fixturenames else set(threading.enumerate()) - threads
    leaks = [thread.name for thread in new_threads if not thread.name.startswith(PERMANENT_THREAD_PREFIXES)]
    leaks += map(str, list_children() - children)
    assert not leaks, f"the test left threads or child processes: {leaks}"


def list_children():
    if hasattr(os, "waitid"):  # psutil reads every process of the system, so first test whether there is any child
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return set()
    return set(psutil.Process().children())
