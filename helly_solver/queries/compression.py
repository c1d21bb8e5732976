"""The minimum size of a sample compression scheme, with the scheme."""

import numpy as np

from helly_solver.checker.queries.compression import SAMPLE_SECONDS
from helly_solver.model.limits import require_at_most
from helly_solver.model.result import Result
from helly_solver.model.witness import ExampleRecord
from helly_solver.queries.check_time import NAME_SECONDS, reserve_incumbent_check
from helly_solver.queries.functions import implement_query
from helly_solver.queries.hollow_star import hollow_star
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.solvers.compression import MAX_POINTS, SampleSpace, SchemeTable, solve_minimum_scheme
from helly_solver.specs.queries.compression import SPEC, CompressionParams, SchemeEntry, SchemeWitness


@implement_query(SPEC)
def compression(runner: QueryRunner[CompressionParams]) -> Result:
    """Find the minimum number of examples to keep of each realizable sample, so that they determine all of its labels.

    The witness `scheme` has an entry for each set that is `kept`, with the points that it labels `positive` and, if
    proper, their `concept`. If stable, an entry `serves` the samples that contain its kept set and lie within one that
    it lists. Otherwise a sample keeps any of its subsets whose labelling is consistent with it.

    >>> from helly_solver import families
    >>> C = families.singletons(5)
    >>> compression(C).value, compression(C, proper=True, stable=True).value
    (1, 2)
    """
    proper, stable, bounds = runner.params.proper, runner.params.stable, runner.bounds
    runner.title = f"Minimum size of a {'proper ' * proper}{'stable ' * stable}compression scheme"
    samples: SampleSpace

    def run_search() -> None:
        nonlocal samples
        traces = runner.concepts.traces
        require_at_most(len(traces.points), MAX_POINTS, "points (select fewer with --candidates)")
        samples = SampleSpace(traces.matrix())
        if proper and stable:
            # Of any two examples of a hollow star, one is kept of the star without the other. Otherwise both samples
            # keep the same set, whose concept agrees with the whole star. So k·ℓ is at least binomial(k, 2).
            bounds.update_bound((hollow_star(traces, parent=runner.context).lower or 0) // 2, "sat")
        with reserve_incumbent_check(runner, estimate_check) as context:
            solve_minimum_scheme(samples, proper, stable, bounds, context)

    def estimate_check(table: SchemeTable) -> float:
        listed = samples.list_maximal_served(table) if stable else np.unique(table.kept)
        return len(listed) * (SAMPLE_SECONDS + NAME_SECONDS * samples.point_count)

    def build_witness(mapper: NameMapper, table: SchemeTable) -> SchemeWitness:
        traces = runner.concepts.traces
        concept_indices = {labelling: index for index, labelling in enumerate(samples.concepts.tolist())}
        names, entries = mapper.map_points(traces, range(samples.point_count)), dict[int, SchemeEntry]()

        def map_sample(sample: int) -> list[ExampleRecord]:
            poll_cancellation()
            return [{"point": names[x], "label": 1 if label else 0} for x, label in samples.list_examples(sample)]

        for kept in sorted(np.unique(table.kept).tolist(), key=samples.sizes.__getitem__):
            labelling = int(table.labellings[kept])
            entries[kept] = {
                "kept": map_sample(kept),
                "positive": [name for x, name in enumerate(names) if labelling >> x & 1],
            }
            if proper:
                entries[kept]["concept"] = mapper.map_concepts(traces, [concept_indices[labelling]])[0]
        for sample in samples.list_maximal_served(table) if stable else ():
            entries[table.kept[sample]].setdefault("serves", []).append(map_sample(sample))
        return SchemeWitness(scheme=list(entries.values()))

    return runner.run_solver(run_search, build_witness)
