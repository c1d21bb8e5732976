"""`Cluster`: where tasks run, and where their results are saved."""

from __future__ import annotations

import pickle
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import TYPE_CHECKING, Any

from helly_solver.cluster.checkpoint import Checkpoint, compute_digest, compute_source_digest
from helly_solver.cluster.subtrees import DistributedSearch
from helly_solver.cluster.task_pool import R, T, TaskPool, ThreadTaskPool
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.limits import require_at_most
from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import parse_integer
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.runtime.extras import import_extra
from helly_solver.runtime.paths import FilePath
from helly_solver.solvers.shared_bounds import S, SharedBounds
from helly_solver.solvers.tree_search import SearchTree

if TYPE_CHECKING:
    from distributed import Client

    from helly_solver.cluster.local import LocalCluster

MAX_WORKERS = 256
MIN_CONNECT_SECONDS, MAX_CONNECT_SECONDS = 1, 10
SAMPLED_NAME_COUNT = 16


class Cluster:
    """Workers and a checkpoint. In a `with` block, pass it as `cluster=` to a query, `search`, `simulate` or `batch`.

    Args:
        scheduler: The address of a Dask scheduler to connect to.
        workers: The number of single-threaded local processes to start. They accept work only from this process.
        checkpoint: A file in which progress is saved, with or without Dask. It belongs to one query and one input.
        connect_timeout: The seconds that entering the block waits for `scheduler`, limited to the range from 1 to 10.
    """

    def __init__(
        self,
        scheduler: str | None = None,
        workers: int | None = None,
        checkpoint: FilePath | None = None,
        *,
        connect_timeout: float | None = None,
    ) -> None:
        if scheduler is not None and workers is not None:
            values = f"scheduler={format_value(scheduler)} and workers={format_value(workers)}"
            raise InputError(f"scheduler and workers are mutually exclusive, got {values}")
        if workers is not None:
            require_at_most(workers := parse_integer(workers, "workers", 1), MAX_WORKERS, "local workers")
        self.scheduler, self.workers = scheduler, workers
        self._connect_timeout = MAX_CONNECT_SECONDS if connect_timeout is None or workers else connect_timeout
        self.checkpoint = None if checkpoint is None else Checkpoint(checkpoint)
        self.is_distributed = scheduler is not None or workers is not None
        self._stack: ExitStack | None = None
        self._client: Client | None = None
        self._local_cluster: LocalCluster | None = None
        self._is_bound = False

    def __enter__(self) -> Cluster:
        if self.checkpoint or self.is_distributed:
            compute_source_digest()  # now, since the files may change during a long run
        with ExitStack() as stack:
            if self.is_distributed:
                self._client = self._connect_client(stack)
            if self.checkpoint:
                stack.callback(self.checkpoint.write_file)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        stack, self._stack = self._stack, None
        if stack:
            stack.close()

    def bind_query(self, query_key: object, source: ClassSource | None = None) -> None:
        """Identify the query and its input, so that the checkpoint of any other is rejected."""
        self._is_bound = True
        if self.checkpoint:
            self.checkpoint.bind_query(compute_digest(query_key, *_describe_source(source)))

    def search_tree(
        self, tree: SearchTree, bounds: SharedBounds[int, S], context: SolveContext, decode: Callable[[list[int]], S]
    ) -> None:
        """Run `tree_search.search_tree` as tasks."""
        DistributedSearch(self, tree, bounds, context, decode).run_search()

    def map(self, function: Callable[[T], R], items: Iterable[T], context: SolveContext) -> Iterator[R]:
        """Like `map_unordered`, but yield only the results, in the order of `items`."""
        buffered: dict[int, R] = {}
        next_index = 0
        with closing(self.map_unordered(function, items, context)) as results:
            for index, result in results:
                buffered[index] = result
                while next_index in buffered:
                    yield buffered.pop(next_index)
                    next_index += 1

    def map_unordered(
        self, function: Callable[[T], R], items: Iterable[T], context: SolveContext, *, is_cacheable: bool = True
    ) -> Generator[tuple[int, R], None, None]:
        """Yield the index of each item and `function(item)`, as tasks finish. Raises `Stopped` on cancellation.

        `function` and the items must be picklable, and with a checkpoint each result must be a `checkpoint.Entry`.
        Unless `is_cacheable`, as for a function that reads files, the checkpoint is not used.
        Closing the generator cancels the running tasks, which must call `poll_cancellation` or create a `SolveContext`.
        """
        checkpoint = self.checkpoint if is_cacheable else None
        function_digest = compute_digest(pickle.dumps(function)) if checkpoint else ""
        if checkpoint and not self._is_bound:
            self.bind_query(function_digest)
        code_digests = (compute_source_digest(), function_digest) if checkpoint else ()
        remaining = enumerate(items)
        running: dict[int, tuple[int, str]] = {}  # the item's index and checkpoint key, by task id
        with self.create_pool(function, context) as pool:
            while (fetched := list(islice(remaining, max(0, pool.get_capacity() - len(running))))) or running:
                for index, item in fetched:
                    key = compute_digest(*code_digests, pickle.dumps(item)) if checkpoint else ""
                    if checkpoint and (entry := checkpoint.get_entry(key)):
                        yield index, entry[0]
                    else:
                        running[pool.submit_task(item)] = index, key
                for task_id, result in pool.collect_results():
                    index, key = running.pop(task_id)
                    if checkpoint:
                        checkpoint.put_entry(key, [result], context.params.cluster.checkpoint_interval_seconds)
                    yield index, result

    def create_pool(self, function: Callable[[T], R], context: SolveContext) -> TaskPool[T, R]:
        if self._stack is None:
            raise InputError("a Cluster works only inside its `with` block")
        if self._client is None:
            return ThreadTaskPool(function, context)
        from helly_solver.cluster.dask_pool import DaskTaskPool

        return DaskTaskPool(function, context, self._client, self._local_cluster)

    def _connect_client(self, stack: ExitStack) -> Client:
        deadline = time.monotonic() + self._connect_timeout  # before the import, which is slow
        import_extra("distributed", "cluster")
        from helly_solver.cluster.dask_pool import BoundedClient

        address, security = self.scheduler, None
        # A large function is sent about once to each worker, which is what the warning would recommend.
        settings = {"distributed.admin.large-graph-warning-threshold": "1TB"}
        stack.enter_context(import_extra("dask", "cluster").config.set(settings))
        if self.workers:
            import_extra("cryptography", "cluster")
            from helly_solver.cluster.local import LocalCluster

            self._local_cluster = stack.enter_context(LocalCluster(self.workers))
            address, security = self._local_cluster.address, self._local_cluster.security
        timeout = round(min(max(deadline - time.monotonic(), MIN_CONNECT_SECONDS), MAX_CONNECT_SECONDS), 1)
        try:
            client = BoundedClient(address, timeout=timeout, set_as_default=False, security=security)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = str(error) or f"timed out after {timeout} s"
            raise InputError(f"cannot connect to the scheduler at {address}: {cause}") from None
        stack.callback(client.disconnect_scheduler)
        return client


def _describe_source(source: object) -> list[object]:
    """Return the parts of a class, a point set or a range space that can affect an answer."""
    if source is None:
        return []
    if not isinstance(source, ConceptClass):
        points: Any = getattr(source, "points", source)  # `geometry` is not imported for a class
        return [
            getattr(source, "ranges", None),
            repr((points.coordinates, points.sample)),
            *_describe_source(points.domain),
        ]
    sets, costs = source.deviations, (source.costs, source.concept_costs, list(source.alias_costs.values()))
    names = map(_describe_names, (source.point_names, source.concept_names))
    attributes = repr((source.weights, costs, source.empty_range_exempt))
    return [sets.offsets, sets.members, source.base, source.candidates, attributes, *names]


def _describe_names(index: NameIndex) -> str:
    """Lazy names can be slow to compute, so they are sampled. Other objects' text may differ between processes."""
    names = index.names
    if not isinstance(names, list | tuple):
        names = [names[number] for number in range(0, len(names), len(names) // SAMPLED_NAME_COUNT + 1)]
    texts = [name if isinstance(name, str | int) else None for name in (*names, *index.aliases)]
    return repr((texts, list(index.aliases.values())))
