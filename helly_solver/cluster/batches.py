"""One query on many files. A line of JSON is appended to the output as soon as a file is finished."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from helly_solver import formats
from helly_solver.checker.documents import encode_query
from helly_solver.cluster.session import Cluster
from helly_solver.model.names import parse_names
from helly_solver.model.rationals import encode_rational
from helly_solver.model.result import JsonObject, Result
from helly_solver.queries.functions import load_query_function
from helly_solver.queries.runner import create_unstarted_result
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import ChildDiedError, InputError, Interrupted, Stopped
from helly_solver.runtime.files import find_descriptor, open_descriptor, require_writable
from helly_solver.runtime.paths import FilePath, PathGuard
from helly_solver.runtime.scope import open_call_scope
from helly_solver.specs.parameters import encode_parameters, parse_parameters
from helly_solver.specs.query import VIEW_OPTIONS
from helly_solver.specs.reading import READING_KEYS, ReadParams
from helly_solver.specs.registry import load_spec
from helly_solver.version import __version__

log = logging.getLogger(__name__)

LINE_PREFIX = b'{"file": '
HASH_BLOCK_BYTES = 1 << 22
READ_OVERRUN_SECONDS = 0.3  # so that even a time limit of 0 reads a small file, and reports its errors
SOLVER_DEFAULTS = {"engine": "auto", "seed": 0}  # keys of `asked` that cannot change a proved answer


def batch(
    query: str,
    files: FilePath | Iterable[FilePath],
    output: FilePath,
    *,
    time_limit: float | None = None,
    threads: int | None = None,
    seed: int = 0,
    engine: str = "auto",
    cluster: Cluster | None = None,
    report: Callable[[JsonObject], object] | None = None,
    **parameters: object,
) -> list[JsonObject]:
    """Run a query on each file, append a line for each to `output`, and return the current line of each file.

    A line is a result with its `file`, or `file` and `error`. A file that already has a valid result in `output` is
    skipped, so the same call resumes an interrupted run. `time_limit` applies to each file, including its reading.
    `parameters` are those of the query and the options of `read`. `report` is called with each new line.
    """
    context = SolveContext(None, threads, seed)
    if cluster and cluster.checkpoint:
        log.warning("the checkpoint has no effect on batch, which resumes from its output")
    workers = cluster if cluster and cluster.is_distributed else None
    options = {"time_limit": time_limit, "threads": threads or (1 if workers else None), "seed": seed, "engine": engine}
    job = _create_job(query, parameters | options)
    job.validate_arguments()
    names = list(
        dict.fromkeys(os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files))
    )
    require_writable(output, "the output of batch")
    guard = PathGuard()
    for name in names:
        guard.add_input(name)
    guard.add_output(output, "output")

    descriptor = find_descriptor(output)
    try:
        saved = _recover_lines(output, job) if _is_regular_file(output) else {}
        lines = {name: saved[name] for name in names if name in saved and job.can_reuse_line(saved[name])}
        with (
            open(output, "ab") if descriptor is None else open_descriptor(descriptor) as stream,
            open_call_scope(),
            suppress(Stopped),  # the cluster has failed, and the finished lines are returned
            closing(_run_files(job, [name for name in names if name not in lines], workers, context)) as texts,
        ):
            for text in texts:
                stream.write(f"{text}\n".encode())
                stream.flush()
                line = json.loads(text)
                lines[line["file"]] = line
                if report:
                    report(line)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{os.fspath(output)}: cannot write: {error.strerror or error}") from None
    return [lines[name] for name in names if name in lines]


@dataclass(frozen=True)
class _Job:
    query: str
    arguments: JsonObject  # of the query's function
    reading: JsonObject
    asked: JsonObject  # the query in its canonical JSON form
    directory: Path  # the caller's working directory, which a worker may not share

    def validate_arguments(self) -> None:
        """Raise the errors that do not depend on the file, by running the query until it first inspects its input."""
        with suppress(_InputInspected):
            load_query_function(self.query)(_InputProbe(), **self.arguments)

    def run_file(self, file: str) -> str:
        """Return the line for `file`."""
        path = file if Path.cwd() == self.directory else os.fspath(self.directory / file)
        digest = None
        try:
            result, digest = self._solve_file(path)
            if result.interrupted:
                raise KeyboardInterrupt
            line = replace(result, parameters=result.parameters | self.reading).to_dict()
        except (InputError, ChildDiedError, MemoryError) as error:
            line = {"error": str(error) or "out of memory"}
        metadata = {"sha256": digest, "time_limit": self.arguments.get("time_limit"), "asked": self.asked}
        return json.dumps({"file": file, **line, **metadata}, default=encode_rational)

    def _solve_file(self, path: str) -> tuple[Result, str | None]:
        time_limit, start_time = self.arguments.get("time_limit"), time.monotonic()
        reading_context = SolveContext(None if time_limit is None else time_limit + READ_OVERRUN_SECONDS)
        try:
            digest, source, later_digest = reading_context.call_task(
                lambda: (hash_file(path), formats.read(path, **self.reading), hash_file(path))
            )
        except Stopped as stop:
            digest = later_digest = None
            result = create_unstarted_result(load_spec(self.query), self.arguments, isinstance(stop, Interrupted))
        else:
            remaining = None if time_limit is None else max(0.0, start_time + time_limit - time.monotonic())
            result = load_query_function(self.query)(source, **self.arguments | {"time_limit": remaining})
        return replace(result, seconds=time.monotonic() - start_time), digest if digest == later_digest else None

    def is_same_query(self, asked: JsonObject) -> bool:
        """Compare canonical forms, because release 0.1.0 recorded the arguments as they were given."""
        expected = {key: value for key, value in self.asked.items() if key not in SOLVER_DEFAULTS}
        try:
            return asked == self.asked or (
                asked.get("query") == self.query and encode_query(self.query, asked) == expected
            )
        except (InputError, TypeError):
            return False

    def can_reuse_line(self, line: JsonObject) -> bool:
        """Return whether `line` is a result for the file's present content that a new run would not improve."""
        statistics, status = line.get("statistics"), line.get("status")
        if status is None or not isinstance(statistics, dict) or statistics.get("version") != __version__:
            return False
        if status not in ("optimal", "infeasible") and any(
            line["asked"].get(k) != self.asked.get(k) for k in SOLVER_DEFAULTS
        ):
            return False
        old_limit, new_limit = line.get("time_limit"), self.arguments.get("time_limit")
        if status == "stopped" and not (
            isinstance(old_limit, int | float) and new_limit is not None and old_limit >= new_limit
        ):
            return False
        return line.get("sha256") is not None and line["sha256"] == hash_file(line["file"])


def _create_job(query: str, keywords: Mapping[str, object]) -> _Job:
    spec = load_spec(query)
    given: JsonObject = {key: value for key, value in keywords.items() if value is not None}
    for key in given.keys() & spec.parameters.keys():
        if spec.parameters[key].role != "query":
            raise InputError(f"batch does not take the option {key}, which writes an output of its own")
    reading_params = parse_parameters(ReadParams, {key: given.pop(key) for key in READING_KEYS if key in given}, query)
    params = parse_parameters(spec.params, {key: given[key] for key in spec.parameters if key in given}, query)
    given |= {key: getattr(params, key) for key in spec.parameters if key in given}  # an iterator is consumed by now
    given["candidates"], reading = parse_names(given.get("candidates")), encode_parameters(reading_params)
    solver = {key: given[key] for key, default in SOLVER_DEFAULTS.items() if given.get(key, default) != default}
    own = {key: given[key] for key in (*spec.parameters, *VIEW_OPTIONS) if key in given}
    return _Job(query, given, reading, encode_query(query, own | reading) | solver, Path.cwd())


class _InputInspected(Exception):
    pass


class _InputProbe:
    """Passes for a class until anything is read from it, including its type."""

    def listed(self, context: SolveContext | None = None) -> NoReturn:
        raise _InputInspected

    def __getattribute__(self, name: str) -> object:
        if name != "listed":
            raise _InputInspected
        return object.__getattribute__(self, name)


def _run_files(
    job: _Job, files: list[str], cluster: Cluster | None, context: SolveContext
) -> Generator[str, None, None]:
    """A pipe, a descriptor or standard input exists only in this process, so no worker gets it."""
    is_remote = {file: cluster is not None and _is_regular_file(file) for file in files}
    yield from (job.run_file(file) for file in files if not is_remote[file])
    if cluster:
        results = cluster.map_unordered(job.run_file, filter(is_remote.get, files), context, is_cacheable=False)
        with closing(results):
            yield from (text for _, text in results)


def _is_regular_file(path: FilePath) -> bool:
    return os.fspath(path) != "-" and os.path.isfile(path) and find_descriptor(path) is None


def hash_file(path: str) -> str | None:
    """Return the SHA-256 digest of a regular file, or None. A pipe can be read only once."""
    if not _is_regular_file(path):
        return None
    digest = hashlib.sha256()
    with suppress(OSError), open(path, "rb") as stream:
        while block := stream.read(HASH_BLOCK_BYTES):
            poll_cancellation()
            digest.update(block)
        return digest.hexdigest()
    return None


def _recover_lines(output: FilePath, job: _Job) -> dict[str, JsonObject]:
    """Return the last line of each file from earlier runs, and remove a final line that a kill has truncated."""
    content = Path(output).read_bytes()
    *texts, truncated = content.split(b"\n")
    lines: dict[str, JsonObject] = {}

    def reject_line(number: int, cause: str) -> NoReturn:
        raise InputError(f"{os.fspath(output)}: line {number} {cause}: choose another output")

    for number, text in enumerate(texts, 1):
        try:
            line = json.loads(text)
        except (ValueError, RecursionError):
            line = None
        if not (isinstance(line, dict) and isinstance(line.get("file"), str) and isinstance(line.get("asked"), dict)):
            reject_line(number, "was not written by batch")
        if "error" not in line and not job.is_same_query(line["asked"]):
            reject_line(number, "is a result of another query, or of other parameters or reading options")
        lines[line["file"]] = line
    if not LINE_PREFIX.startswith(truncated[: len(LINE_PREFIX)]):
        reject_line(len(texts) + 1, "was not written by batch")
    if truncated:
        os.truncate(output, len(content) - len(truncated))
    return lines
