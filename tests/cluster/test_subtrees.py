import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import Future

import numpy as np
import pytest

import helly_solver as hs
from helly_solver import families
from helly_solver.cluster.subtrees import DistributedSearch, SubtreeSearcher
from helly_solver.cluster.task_pool import TaskLostError, TaskPool, ThreadTaskPool
from helly_solver.solvers.tree_search import DEPTH, SearchTree

HARD = families.random(44, 350, "1/2", 3)


@pytest.fixture(scope="module")
def expected():
    return hs.hollow_star(HARD).value


def test_killed_worker_loses_no_subtree_and_is_restarted(expected, monkeypatch):
    pytest.importorskip("distributed")
    submit_task, task_ids = TaskPool.submit_task, []

    def submit_and_kill(pool, item):
        task_ids.append(submit_task(pool, item))
        if len(task_ids) == 4:  # the only worker has returned a task, and has another
            os.kill(cluster._local_cluster._workers[0]._process.pid, signal.SIGKILL)
        return task_ids[-1]

    monkeypatch.setattr(TaskPool, "submit_task", submit_and_kill)
    with hs.Cluster(workers=1) as cluster:
        result = hs.hollow_star(HARD, cluster=cluster)
    assert len(task_ids) >= 4
    assert any(record.solver == "distributed-search" and record.work for record in result.statistics.solvers)
    assert (result.status, result.value) == ("optimal", expected)


def test_tasks_that_are_always_lost_give_no_optimum(tiny_tasks, monkeypatch):
    def lose_task(*_):
        future = Future()
        future.set_exception(TaskLostError("killed"))
        return future

    monkeypatch.setattr(ThreadTaskPool, "_start_task", lose_task)
    with hs.Cluster() as cluster:
        assert hs.hollow_star(HARD, cluster=cluster, params=tiny_tasks).status == "stopped"


@pytest.mark.parametrize("query", ["hollow-star", "star", "vc", "hitting-set"])
def test_search_in_tasks_gives_the_same_value(tiny_tasks, query):
    concepts = families.random(*((40, 150, "1/4") if query in ("vc", "hitting-set") else (24, 200, "1/2")), 1)
    with hs.Cluster() as cluster:
        result = hs.ask(query, concepts, cluster=cluster, engine="search", params=tiny_tasks)
    assert result.value == hs.ask(query, concepts).value


@pytest.mark.parametrize("depth", [0, 1, 3])
def test_subtree_stores_only_its_difference_from_the_root(depth):
    rng = np.random.default_rng(depth)
    frames, scratch = (np.zeros((5, 20_000), np.int64),), (rng.integers(1 << 60, size=(300, 300)), np.zeros(2_000))
    root = SearchTree.from_root(None, 5, 0, (), frames, scratch)
    root.head[DEPTH], frames[0][:2] = 1, rng.integers(1 << 60, size=(2, 20_000))
    searcher = SubtreeSearcher(root, minimize=False, kernel_quota=1)
    tree = searcher.unpack_subtree(searcher.pack_subtree(root))
    tree.head[DEPTH], tree.frames[0][:, :9], tree.scratch[0][:, -1], tree.scratch[1][:] = depth, 7, 0, 1.5
    subtree = searcher.pack_subtree(tree)
    restored = searcher.unpack_subtree(subtree)
    assert len(pickle.dumps(subtree)) < 50_000
    assert np.array_equal(restored.frames[0][: depth + 1], tree.frames[0][: depth + 1])
    assert all(map(np.array_equal, (restored.head, *restored.scratch), (tree.head, *tree.scratch)))


def test_killed_run_resumes_with_the_same_answer(tmp_path, expected, monkeypatch):
    instance, checkpoint = tmp_path / "hard.json", tmp_path / "run.checkpoint"
    hs.write(HARD, instance)
    # The child blocks after its fifth task, so it is killed during the search on a machine of any speed.
    program = f"""
import time, helly_solver as hs
from helly_solver.cluster.checkpoint import Checkpoint
from helly_solver.params import ClusterParams, SolverParams
put_entry, calls = Checkpoint.put_entry, []
def put_and_block(self, *arguments):
    put_entry(self, *arguments), calls.append(1)
    if len(calls) == 5:
        self.write_file(), print(flush=True), time.sleep(600)
Checkpoint.put_entry = put_and_block
params = ClusterParams(local_phase_seconds=0, ramp_up_task_seconds=0.005, task_seconds=0.005, max_tasks_per_second=1e9)
with hs.Cluster(checkpoint={str(checkpoint)!r}) as cluster:
    hs.hollow_star(hs.read({str(instance)!r}), cluster=cluster, params=SolverParams(cluster=params))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline()
        child.kill()
    resumed, resume = [], DistributedSearch._resume_checkpoint
    monkeypatch.setattr(
        DistributedSearch, "_resume_checkpoint", lambda self: resumed.append(resume(self)) or resumed[-1]
    )
    with hs.Cluster(checkpoint=checkpoint) as cluster:
        assert hs.hollow_star(hs.read(instance), cluster=cluster).value == expected
    assert resumed == [True]
