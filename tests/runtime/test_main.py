"""Signals and the last-resort timeout of the `helly` process."""

import json
import signal
import subprocess
import sys
import time

import pytest

import helly_solver as hs

PROGRAM = """
import sys, time
import helly_solver.cli.main
from helly_solver.__main__ import run_process
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.files import write_atomically
from helly_solver.runtime.watchdog import set_process_timeout
def run_command():
    set_process_timeout({time_limit})
    with write_atomically(sys.argv[1]) as path:
        path.write_text("incomplete")
        SolveContext().call_task(lambda: print(flush=True) or {step})
helly_solver.cli.main.main = run_command
run_process()
"""


def start_command(tmp_path, step, time_limit=None):
    """Start a command that never polls for cancellation, and wait until it runs `step`."""
    program = PROGRAM.format(step=step, time_limit=time_limit)
    process = subprocess.Popen([sys.executable, "-c", program, tmp_path / "output"], stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


def test_sigterm_prints_the_result_and_exits_143(tmp_path):
    hs.write(hs.families.random(120, 1_200, "1/2", 1), path := tmp_path / "class.json")
    command = [sys.executable, "-m", "helly_solver", "hollow-star", path, "--json", "--verbose", "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("lower" in line for line in process.stderr)
        process.terminate(), process.terminate()  # `timeout` sends it twice
        output, _ = process.communicate(timeout=120)
    assert (process.returncode, json.loads(output)["status"]) == (143, "stopped")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_second_signal_ends_the_process_and_removes_temporary_files(tmp_path, number):
    with start_command(tmp_path, "time.sleep(100)") as process:
        process.terminate()
        for _ in range(100):
            time.sleep(0.4)
            if process.poll() is not None:
                break
            process.send_signal(number if signal.getsignal(number) != signal.SIG_IGN else signal.SIGTERM)
    assert process.returncode in (143, 128 + number) and not list(tmp_path.iterdir())


def test_process_ends_after_its_deadline_even_if_a_step_does_not_stop(tmp_path):
    (blocked_directory := tmp_path / "blocked").mkdir()
    with (
        start_command(blocked_directory, "time.sleep(100)", time_limit=1) as blocked,
        start_command(tmp_path, "sum(range(10**11))", time_limit=1) as holding_gil,
    ):
        assert (blocked.wait(), holding_gil.wait()) == (3, -signal.SIGALRM)
    assert not list(blocked_directory.iterdir())
