"""Thresholds of distributed and checkpointed search."""

from typing import NamedTuple


class ClusterParams(NamedTuple):
    local_phase_seconds: float = 0.1  # a tree is searched in the calling process for this long before any task starts
    ramp_up_task_seconds: float = 0.05  # the duration of a task while workers wait for subtrees
    task_seconds: float = 0.4  # and once none does
    max_tasks_per_second: float = 100  # that the calling process can handle, so a large cluster gets longer tasks
    kernel_quota: int = 2_000_000  # array operations between two checks of a task's deadline
    max_split_count: int = 24  # subtrees into which a task splits an unfinished one
    subtrees_per_task: int = 8  # with fewer open subtrees than this for each task, tasks split theirs
    max_consecutive_losses: int = 20  # lost tasks and restarted workers with no result between, before the run stops
    checkpoint_interval_seconds: float = 2.0  # the minimum time between two writes
