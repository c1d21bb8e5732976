"""The command as a process: start-up, signals and failing output streams."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from samples import ROOT

import helly_solver as hs

HELLY = [sys.executable, "-m", "helly_solver"]
WARMUTH = ROOT / "instances/warmuth.json"


@pytest.fixture(scope="module")
def hard_instance(tmp_path_factory):
    path = tmp_path_factory.mktemp("hard") / "hard.json"
    hs.write(hs.families.random(100, 1500, "1/2", 1), path)
    return path


def test_tiny_queries_import_no_heavy_library(tmp_path):
    program = f"""
import sys
from helly_solver.cli.main import main
main(["--help"])
assert "numpy" not in sys.modules
for query in ("hollow-star", "teach", "hitting-set", "vc", "star", "orient"):
    assert main([query, {str(WARMUTH)!r}]) == 0
assert not {{"numba", "ortools", "networkx", "dask", "scipy", "matplotlib"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"HELLY_CACHE": str(tmp_path)})


@pytest.mark.parametrize("engine", ["search", "sat", "ilp"])
def test_ctrl_c_on_terminal_prints_bounds(hard_instance, engine):
    primary, secondary = pty.openpty()
    command = [*HELLY, "hollow-star", hard_instance, "--json", "--engine", engine]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=secondary) as child:
        progress_line = b""
        while b"upper" not in progress_line:
            progress_line += os.read(primary, 999)
        child.send_signal(signal.SIGINT)
        result = json.loads(child.stdout.read())
    assert (child.returncode, result["status"], result["value"]) == (130, "stopped", None)
    assert hs.check(hs.read(hard_instance), result).lower == result["lower"] >= 2


def test_closed_pipe_exits_without_traceback(hard_instance):
    command = [*HELLY, "hollow-star", hard_instance, "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert json.loads(child.stdout.readline())["sample"]
        child.stdout.close()
        assert b"Traceback" not in child.stderr.read()
    assert child.returncode == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_full_disk_gives_one_error_line():
    with open("/dev/full", "w") as device:
        run = subprocess.run([*HELLY, "generate", "warmuth"], stdout=device, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1)


def test_redirected_standard_input_is_protected(tmp_path):
    (file := tmp_path / "class.json").write_bytes(WARMUTH.read_bytes())
    with file.open() as stream:
        run = subprocess.run([*HELLY, "vc", "-", "--certificate", file], stdin=stream, capture_output=True)
    assert (run.returncode, file.read_bytes()) == (2, WARMUTH.read_bytes())


def test_output_that_would_replace_redirected_result_is_rejected(tmp_path):
    with (file := tmp_path / "result.json").open("w") as stream:
        run = subprocess.run([*HELLY, "vc", WARMUTH, "--certificate", file], stdout=stream, stderr=subprocess.PIPE)
    assert run.returncode == 2 and b"standard output" in run.stderr
