import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.cores import count_cores
from helly_solver.runtime.errors import Interrupted, Stopped


def wait_for_flag(context):
    """Wait as a kernel does, without reading the clock of the token."""
    for _ in range(30_000):
        if context.token.flag[0]:
            return
        time.sleep(0.001)
    pytest.fail("the flag was not set")


def test_task_group_joins_tasks_after_timeout():
    context, thread_count, events = SolveContext(0.01), threading.active_count(), []
    context.run_tasks(lambda: (wait_for_flag(context), time.sleep(0.5), events.append("ended")))
    assert events == ["ended"] and threading.active_count() == thread_count


def test_supervisor_cancels_descendants_without_another_thread():
    context, thread_count = SolveContext(), threading.active_count()

    def run_children():
        with context.create_child() as child, child.create_child(0.01) as grandchild:
            assert threading.active_count() == thread_count + 1
            wait_for_flag(grandchild)
            wait_for_flag(SolveContext(0.01, parent=child))
            return child.token.is_cancelled

    assert context.call_task(run_children) is False


def test_shortened_deadline_cancels_the_descendants():
    context = SolveContext()
    child = SolveContext(parent=context)
    context.run_tasks(lambda: (context.token.shorten_deadline(time.monotonic() + 0.01), wait_for_flag(child)))
    assert child.token.is_cancelled


def test_child_outside_a_task_group_is_cancelled_at_its_deadline():
    thread_count = threading.active_count()
    with SolveContext().create_child(0.01) as child:
        wait_for_flag(child)
    assert threading.active_count() == thread_count


def test_child_propagates_only_the_cancellation_of_its_parent():
    context = SolveContext()
    with context.create_child(0) as child:
        child.raise_if_cancelled()
    assert not context.token.is_cancelled
    with pytest.raises(Stopped), context.create_child() as child:
        context.token.cancel()
        child.raise_if_cancelled()
    assert SolveContext(parent=context).token.flag[0]


def test_error_in_a_task_cancels_the_others():
    context = SolveContext()
    with pytest.raises(ZeroDivisionError):
        context.run_tasks(lambda: wait_for_flag(context), lambda: 1 / 0)


def test_ctrl_c_interrupts_and_joins():
    context, events = SolveContext(), []

    def run_until_interrupted():
        os.kill(os.getpid(), signal.SIGINT)
        wait_for_flag(context)
        time.sleep(0.2)
        events.append("ended")
        poll_cancellation()

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(Interrupted):
            context.call_task(run_until_interrupted)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert events == ["ended"]


@pytest.mark.skipif(count_cores() == 1, reason="BLAS has one thread anyway")
def test_one_thread_limits_blas_during_the_call_only():
    program = """
import os, numpy, threadpoolctl
from helly_solver.runtime.context import SolveContext
def list_counts():
    return [library["num_threads"] for library in threadpoolctl.threadpool_info()]
[original] = list_counts()
assert set(SolveContext(threads=1).call_task(lambda: __import__("scipy.linalg") and list_counts())) == {1}
assert set(list_counts()) == {original} and "OPENBLAS_NUM_THREADS" not in os.environ
"""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    subprocess.run([sys.executable, "-c", program], check=True, env=environment)
