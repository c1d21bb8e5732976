import operator
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from helly_solver.runtime.cancellation import CancellationToken
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import ChildDiedError, Stopped
from helly_solver.runtime.processes import WorkerProcess, call_in_child, run_program


def test_worker_returns_values_and_raises_errors():
    with WorkerProcess() as worker:
        process_id = worker.call_function(None, os.getpid)
        assert worker.call_function(None, print, "not a reply", flush=True) is None
        with pytest.raises(ZeroDivisionError):
            worker.call_function(None, operator.truediv, 1, 0)
        assert worker.call_function(None, os.getpid) == process_id != os.getpid()
    assert not psutil.pid_exists(process_id)


def test_worker_survives_the_thread_that_started_it():
    with SolveContext().call_task(WorkerProcess) as worker:
        assert worker.call_function(None, abs, -1) == 1


def test_cancellation_kills_the_child():
    with pytest.raises(Stopped):
        call_in_child(CancellationToken(0.2), time.sleep, 600)
    with pytest.raises(Stopped):
        SolveContext(0.2).call_task(lambda: run_program(None, [sys.executable, "-c", "while True: pass"]))


def test_dead_child_raises_child_died_error():
    with pytest.raises(ChildDiedError, match="status 7"):
        call_in_child(None, os._exit, 7)


def test_run_program_captures_output():
    run = run_program(None, [sys.executable, "-c", "print(input()[::-1]); exit('error')"], b"abc")
    assert (run.returncode, run.stdout, run.stderr) == (1, b"cba\n", b"error\n")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems end a child only between calls")
def test_child_that_holds_the_gil_dies_with_its_parent(tmp_path: Path):
    script = tmp_path / "script.py"  # no `__main__` guard: the child must not import it
    script.write_text(
        "import os\n"
        "from helly_solver.runtime.processes import WorkerProcess\n"
        "worker = WorkerProcess()\n"
        "print(worker.call_function(None, os.getpid), flush=True)\n"
        "worker.call_function(None, sum, range(10**15))\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        start_seconds = child.cpu_times().user
        while child.cpu_times().user < start_seconds + 0.05:
            time.sleep(0.01)
        parent.kill()
    deadline = time.monotonic() + 20
    try:
        while child.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                child.kill()
                pytest.fail("the child outlived its parent")
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        pass
