"""The rules for lower bounds on the size of a compression scheme. `encodings.compression` defines the terms."""

from collections.abc import Iterable
from dataclasses import dataclass

from helly_solver.checker.proofs.goals import FormulaGoal, Goal
from helly_solver.checker.proofs.text import Step
from helly_solver.encodings.bitsets import iterate_bits
from helly_solver.encodings.compression import SchemeFormula, list_kept_domains
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value


@dataclass(frozen=True)
class CompressionGoal(FormulaGoal):
    """No scheme keeps at most `size` examples."""

    traces: list[list[int]]
    size: int
    is_proper: bool
    is_stable: bool

    def is_closed(self) -> bool:
        if self.size < 0 or any(map(self._has_too_few_kept_sets, range(len(self.traces)))):
            return True
        return self.is_proper and self.is_stable and self._has_large_hollow_star()

    def apply_step(self, step: Step) -> Iterable[Goal]:
        raise CheckError(f"the step {format_value(str(step))} does not apply here")

    def build_formula(self) -> SchemeFormula:
        return SchemeFormula(self.traces, self.size, self.is_proper, self.is_stable)

    def _has_too_few_kept_sets(self, domain: int) -> bool:
        """Different samples on one domain have different reconstructions, so they keep different subsamples."""
        poll_cancellation()
        kept_domains = list_kept_domains(domain, self.size, self.is_stable)
        return 0 < sum(len(self.traces[kept]) for kept in kept_domains) < len(self.traces[domain])

    def _has_large_hollow_star(self) -> bool:
        """Of any two examples of a hollow star, a proper stable scheme keeps one when the other is removed.

        Otherwise both samples keep the same set, whose concept agrees with the whole star. So a star of k examples
        needs k * size >= C(k, 2).
        """
        traces = list(map(set, self.traces))
        for domain in range(len(traces)):
            poll_cancellation()
            if domain.bit_count() > 2 * self.size + 1:
                first, *others = (1 << point for point in iterate_bits(domain))
                for sample in {trace ^ first for trace in traces[domain]} - traces[domain]:
                    if all(sample & ~bit in traces[domain & ~bit] for bit in others):
                        return True
        return False
