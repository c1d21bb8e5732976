import json
import threading
import time
from fractions import Fraction

import numpy as np
import pytest
from samples import ROOT

import helly_solver as hs
from helly_solver.cluster import session
from helly_solver.cluster.checkpoint import Checkpoint
from helly_solver.cluster.task_pool import TaskPool
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext

WARMUTH, FANO = ROOT / "instances/warmuth.json", ROOT / "instances/fano.json"


@pytest.mark.parametrize(
    ("first", "others"),
    [
        (["hollow-star", WARMUTH], [["star", WARMUTH], ["hollow-star", FANO], ["hollow-star", WARMUTH, "--dual"]]),
        (["witness", WARMUTH, "--sample", "1=1,2=1,3=1"], [["witness", WARMUTH, "--sample", "1=1,2=1,3=0"]]),
        (["net", FANO, "--eps", "1/3"], [["net", FANO, "--eps", "1/4"], ["net", FANO, "--eps", "1/3", "--dual"]]),
    ],
)
def test_checkpoint_of_another_query_is_rejected(helly, tmp_path, first, others):
    checkpoint = tmp_path / "checkpoint"
    assert [helly(*first, "--checkpoint", checkpoint).status for _ in range(2)] == [0, 0]
    content = checkpoint.read_bytes()
    for arguments in others:
        run = helly(*arguments, "--checkpoint", checkpoint)
        assert (run.status, "another query" in run.err, checkpoint.read_bytes()) == (2, True, content)
    checkpoint.write_bytes(content[:-9])
    assert "corrupt" in helly(*first, "--checkpoint", checkpoint).err


@pytest.mark.parametrize(
    "change", [{"points": "bac"}, {"costs": [1, 2, 1]}, {"weights": [1, 2, 1]}, {"concept_costs": [1, 2]}]
)
def test_checkpoint_of_another_input_is_rejected(tmp_path, change):
    def bind_class(points="abc", **attributes):
        sets = [[points[0]], [points[1], points[2]]]
        hs.Cluster(checkpoint=tmp_path / "c").bind_query(
            "key", hs.ConceptClass.from_sets(sets, [*points], **attributes)
        )

    bind_class(), bind_class()
    with pytest.raises(hs.InputError, match="another input"):
        bind_class(**change)


def test_checkpoint_of_another_point_set_is_rejected(tmp_path):
    def bind_points(last, ranges):
        hs.Cluster(checkpoint=tmp_path / "c").bind_query("key", hs.RangeSpace([(0, 0), (1, last)], ranges))

    bind_points(1, "boxes"), bind_points(1, "boxes")
    for arguments in ((2, "boxes"), (1, "balls")):
        with pytest.raises(hs.InputError, match="another input"):
            bind_points(*arguments)


def test_checkpoint_preserves_types(tmp_path):
    entry, checkpoint = [(1, Fraction(1, 3)), {"a": None, 2: [True]}], Checkpoint(tmp_path / "checkpoint")
    checkpoint.put_entry("key", [entry, np.eye(2, dtype=np.uint32)], 0)
    checkpoint.bind_query("query")
    loaded, array = Checkpoint(checkpoint.path).get_entry("key")
    assert (loaded, array.dtype, array.tolist()) == (entry, np.uint32, [[1, 0], [0, 1]])


def test_map_keeps_the_order_and_reuses_only_results_of_this_release(tmp_path, monkeypatch):
    submitted, submit_task, counts = [], TaskPool.submit_task, []
    monkeypatch.setattr(TaskPool, "submit_task", lambda pool, item: submitted.append(item) or submit_task(pool, item))
    for release in ("old", "old", "new"):
        monkeypatch.setattr(session, "compute_source_digest", lambda release=release: release)
        with hs.Cluster(checkpoint=tmp_path / "checkpoint") as cluster:
            assert list(cluster.map(abs, range(-9, 0), SolveContext())) == list(range(9, 0, -1))
        counts.append(len(submitted))
    assert counts == [9, 9, 18]


def test_closing_a_map_joins_its_threads():
    def run_task(is_endless):
        while is_endless:
            poll_cancellation()
            time.sleep(0.001)

    thread_count = threading.active_count()
    with hs.Cluster() as cluster:
        for _ in cluster.map_unordered(run_task, [True, False], SolveContext(threads=2)):
            break
        assert threading.active_count() == thread_count


def test_simulation_is_the_same_on_a_cluster_and_resumes(helly, scheduler_address, tmp_path):
    arguments = ["simulate", ROOT / "instances/intervals.json", "--learner", "erm", "--sizes", "5,9", "--trials", 40]

    def run_simulation(*options):
        return json.loads(helly(*arguments, "--json", *options).out) | {"seconds": None, "statistics": None}

    expected, options = run_simulation(), ["--checkpoint", tmp_path / "checkpoint"]
    assert run_simulation("--scheduler", scheduler_address, *options) == expected == run_simulation(*options)
