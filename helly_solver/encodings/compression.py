"""The CNF of a sample compression scheme.

A sample is a pair of bitsets: its domain, and the points of the domain that have the label 1.

One lemma is trusted: a stable scheme of size ℓ can be assumed to keep exactly ℓ examples of each sample that has as
many. To see this, pad each kept set with the first other examples of its sample. By stability, the padded set keeps the
same set as the sample, so it can be reconstructed as before. Removing an example outside it changes neither part.
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb

from helly_solver.encodings.bitsets import iterate_bits, pack_sets
from helly_solver.encodings.clauses import Cnf
from helly_solver.model.limits import require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation

MAX_POINTS = 12


def list_traces(sets: SetSystem) -> list[list[int]]:
    """Return, for each domain, the sorted traces of `sets` on it. These are the realizable samples."""
    require_at_most(sets.universe, MAX_POINTS, "points in the certificate of a compression scheme")
    traces = [sorted(pack_sets(sets))] * 2**sets.universe
    for domain in reversed(range(len(traces) - 1)):
        poll_cancellation()
        traces[domain] = sorted({trace & domain for trace in traces[domain | domain + 1]})
    return traces


def list_kept_domains(domain: int, size: int, is_stable: bool) -> list[int]:
    """Return the subsets of `domain` that a sample may keep. There is none if the lemma says nothing about it."""
    bits = [1 << point for point in iterate_bits(domain)]
    return [sum(kept) for count in range(size * is_stable, size + 1) for kept in combinations(bits, count)]


class SchemeFormula(Cnf):
    """A CNF that is satisfiable if a class has a scheme that keeps at most `size` examples.

    `serves[domain, trace][kept]` states that the subsample on `kept` is reconstructed as a labelling that agrees with
    the sample or, for a stable scheme, that the sample keeps it. An unused subsample may be given any of its concepts.
    """

    def __init__(self, traces: list[list[int]], size: int, is_proper: bool, is_stable: bool) -> None:
        super().__init__()
        self.traces, self.serves = traces, dict[tuple[int, int], dict[int, int]]()
        self.reserve_clauses(  # one for each sample, kept set and other example
            sum(
                len(domain_traces) * comb(domain.bit_count(), count) * (domain.bit_count() - count)
                for domain, domain_traces in enumerate(traces)
                for count in range(size * is_stable, size + 1)
            )
        )
        for domain, domain_traces in enumerate(traces):
            kept_domains = list_kept_domains(domain, size, is_stable)
            for trace in domain_traces if kept_domains else ():
                poll_cancellation()
                self._add_sample(domain, trace, kept_domains, is_stable)
        for (domain, trace), variables in self.serves.items():
            if domain in variables:
                self._add_reconstruction(domain, trace, is_proper)

    def _add_sample(self, domain: int, trace: int, kept_domains: list[int], is_stable: bool) -> None:
        variables = dict(zip(kept_domains, self.create_variables(len(kept_domains)), strict=True))
        self.serves[domain, trace] = variables
        self.reserve_clauses(len(variables))
        self.clauses.append(list(variables.values()))
        for kept, variable in variables.items():  # it also serves the sample without any other example
            for point in iterate_bits(domain & ~kept):
                self.clauses.append([-variable, self.serves[domain & ~(1 << point), trace & ~(1 << point)][kept]])
        if is_stable and domain.bit_count() <= 2 * kept_domains[0].bit_count():
            # A sample keeps only one subsample. By the clauses above, it suffices to require this of their union.
            pairs = combinations(kept_domains, 2)
            self.clauses += ([-variables[one], -variables[other]] for one, other in pairs if one | other == domain)

    def _add_reconstruction(self, kept: int, trace: int, is_proper: bool) -> None:
        """The reconstruction of a subsample is one labelling and, if proper, a concept."""
        poll_cancellation()
        examples = dict(self._iterate_served_examples(kept, trace))
        for (point, label), variable in examples.items():
            if label and (point, 0) in examples:
                self.clauses.append([-variable, -examples[point, 0]])
        if is_proper:
            concepts = [concept for concept in self.traces[-1] if concept & kept == trace]
            self.reserve_clauses(len(concepts) * len(examples) // 2)
            selectors = self.create_variables(len(concepts))
            self.clauses.append(list(selectors))
            for concept, selector in zip(concepts, selectors, strict=True):
                refuting = (variable for (point, label), variable in examples.items() if concept >> point & 1 != label)
                self.clauses += ([-selector, -variable] for variable in refuting)

    def _iterate_served_examples(self, kept: int, trace: int) -> Iterator[tuple[tuple[int, int], int]]:
        """Yield each example that extends the subsample, with the variable which states that it serves both."""
        for point in iterate_bits((len(self.traces) - 1) & ~kept):
            for label in (0, 1):
                if variables := self.serves.get((kept | 1 << point, trace | label << point)):
                    yield (point, label), variables[kept]
