import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import helly_solver as hs
from helly_solver.runtime import jit
from helly_solver.runtime.context import SolveContext

KERNEL_SOURCE = """
from helly_solver.runtime.jit import inline, kernel
SCALES = ({scale}, 1.5)
@inline
def add_offset(value):
    return value + {offset}
@kernel
def compute_value(value):
    return add_offset(value) * SCALES[0]
"""
PROGRAM = """
import logging, pathlib, sys
logging.basicConfig(level="INFO")
import example
from helly_solver.runtime.context import SolveContext
if sys.argv[1]:
    pathlib.Path(example.__file__).write_text(sys.argv[1])
print(SolveContext().call_task(lambda: example.compute_value(1)), "numba.np.arraymath" in sys.modules)
"""


@pytest.fixture
def run_example(tmp_path):
    """Return a function that gives the kernel's value, and whether it was compiled, in a new process."""
    (tmp_path / "example.py").write_text(KERNEL_SOURCE.format(scale=2, offset=1))

    def run_program(cache=tmp_path / "cache", edited_source=""):
        command = [sys.executable, "-B", "-c", PROGRAM, edited_source]
        environment = os.environ | {"HELLY_CACHE": str(cache)}
        run = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=tmp_path, check=True)
        value, has_initialized_compiler = run.stdout.split()
        assert has_initialized_compiler == "False"  # only the child compiles
        return int(value), "compiling kernels" in run.stderr

    return run_program


def test_concurrent_first_runs_and_unwritable_cache(run_example, tmp_path):
    (tmp_path / "file").touch()
    with ThreadPoolExecutor() as pool:
        first, second, uncached = pool.map(run_example, [tmp_path / "cache"] * 2 + [tmp_path / "file" / "cache"])
    assert (first[0], second[0], first[1] or second[1], uncached) == (4, 4, True, (4, True))
    assert run_example() == (4, False)


def test_cache_serves_neither_stale_nor_corrupt_code(run_example, tmp_path):
    assert run_example(edited_source=KERNEL_SOURCE.format(scale=2, offset=5)) == (4, True)
    assert run_example() == (12, True)
    for path in (tmp_path / "cache").glob("*/*"):
        content = path.read_bytes()
        path.write_bytes(content[:1_000] + bytes(1_000) + content[2_000:])
    assert [run_example(), run_example()] == [(12, True), (12, False)]


def test_fingerprint_covers_callees_and_constants():
    def compute_fingerprint(scale, offset, prefix=""):
        exec(prefix + KERNEL_SOURCE.format(scale=scale, offset=offset), scope := {})
        return scope["compute_value"].snapshot.fingerprint

    assert len({compute_fingerprint(2, 1), compute_fingerprint(3, 1), compute_fingerprint(2, 2)}) == 3
    assert compute_fingerprint(2, 1) == compute_fingerprint(2, 1, prefix="# a comment\n")


def test_every_kernel_is_picklable_and_has_the_same_fingerprint_in_each_process():
    program = """
import importlib, pathlib, pickle, helly_solver
from helly_solver.runtime.jit import Kernel
root = pathlib.Path(helly_solver.__file__).parent
for path in sorted(root.rglob("*.py")):
    if "@kernel" in path.read_text("utf-8"):
        module = importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
        for value in vars(module).values():
            if isinstance(value, Kernel):
                print(pickle.loads(pickle.dumps(value.snapshot)).fingerprint)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and len(first.split()) > 20


def test_time_limit_ends_the_compilation(tmp_path, monkeypatch):
    monkeypatch.setenv("HELLY_CACHE", str(tmp_path))
    statements = "".join(f"    if x > {index}:\n        x = x * 3 % {index + 7}\n" for index in range(3_000))
    exec(f"def compute_value(x):\n{statements}    return x", scope := {})  # this would compile for minutes
    kernel, thread_count, children = jit.kernel(scope["compute_value"]), threading.active_count(), list_children()
    with pytest.raises(hs.Stopped):
        SolveContext(1).call_task(lambda: kernel(1))
    assert (kernel.is_compiled, threading.active_count(), list_children()) == (False, thread_count, children)


def list_children():
    return set(psutil.Process().children())


def compute_values(seed):
    concepts = hs.families.random(18, 120, "1/2", seed)
    return [hs.ask(query, concepts).value for query in ("hollow-star", "teach", "vc", "hitting-set")]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_calls_from_threads_and_after_a_fork():
    from numba.core.compiler_lock import global_compiler_lock

    import helly_solver.runtime.jit.numba_backend  # noqa: F401

    expected = list(map(compute_values, range(4)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(compute_values, range(4))) == expected
    context, is_locked = multiprocessing.get_context("fork"), threading.Event()
    answers = context.SimpleQueue()

    def hold_compiler_lock():
        with global_compiler_lock:
            is_locked.set()
            threading.Event().wait(0.2)

    def run_child():
        with global_compiler_lock:
            pass
        answers.put(compute_values(0))

    (thread := threading.Thread(target=hold_compiler_lock)).start()
    is_locked.wait()
    (child := context.Process(target=run_child)).start()
    thread.join()
    child.join(120)
    child.kill()
    assert child.exitcode == 0
    assert answers.get() == expected[0]
