"""Writing what `helly check` needs to confirm a finding: the instance, the result and its certificate."""

import logging
import re
from collections import Counter
from pathlib import Path

from helly_solver import certificates, formats
from helly_solver.certificates.output import create_directory, register_outputs, write_lines
from helly_solver.model.concept_class import ClassSource
from helly_solver.model.result import Result
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import InputError, Stopped
from helly_solver.runtime.paths import FilePath, PathGuard

log = logging.getLogger(__name__)

MAX_STEM_BYTES = 150


class EvidenceWriter:
    """Writes the evidence of one call of `verify`. No file replaces `input_file` or another file of this call."""

    def __init__(self, directory: FilePath, input_file: str | None, context: SolveContext) -> None:
        create_directory(directory)
        self._directory, self._context = Path(directory), context
        self._guard, self._stem_counts = PathGuard(), Counter[str]()
        if input_file is not None:
            self._guard.add_input(input_file)
        self.is_stopped = False

    def start_instance(self, name: str, source: ClassSource, is_generated: bool) -> None:
        """Direct the following results to this instance. It is written with the first of them if `is_generated`."""
        stem = re.sub(r"[^\w=-]+", "_", name).strip("_").encode()[:MAX_STEM_BYTES].decode(errors="ignore")
        self._stem_counts[stem.casefold()] += 1  # two names can have one stem, and a file system can ignore case
        count = self._stem_counts[stem.casefold()]
        self._stem = str(self._directory / (f"{stem}~{count}" if count > 1 else stem or "class"))
        self._name, self._source, self._result_count = name, source, 0
        self._instance_paths = [f"{self._stem}.json"] if is_generated else []

    def write_evidence(self, result: Result, needs_certificate: bool) -> list[str]:
        """Return the paths that were written, in the order in which `helly check` takes them."""
        pending_instances = [] if self._result_count else self._instance_paths
        self._result_count += 1
        prefix = f"{self._stem}.{self._result_count}-{result.query}"
        result_path, proof_path, written = f"{prefix}.result.json", f"{prefix}.proof", []
        paths = [*pending_instances, result_path, *[proof_path] * needs_certificate]
        register_outputs(self._guard, {f"the evidence {Path(path).name}": path for path in paths})

        def write_result() -> None:
            for path in pending_instances:
                formats.write(self._source, path)
            write_lines(result_path, [result.to_json()])

        try:
            SolveContext(parent=self._context).call_task(write_result)
            written = [*self._instance_paths, result_path]
            if needs_certificate:
                certificates.certify(self._source, result, proof_path, parent=self._context)
                written.append(proof_path)
        except Stopped:
            self.is_stopped = True
            log.warning("%s: no certificate was written: the run was stopped", self._name)
        except InputError as error:
            if not written:
                raise
            log.warning("%s: no certificate was written: %s", self._name, error)
        return written
