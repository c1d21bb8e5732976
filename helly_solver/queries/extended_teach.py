"""The extended teaching dimension."""

from helly_solver.model.result import Result, Status
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.queries.teaching_instance import TeachingInstance
from helly_solver.solvers.teaching.extended import SpecifiedLabelling, solve_extended_dimension
from helly_solver.specs.queries.extended_teach import SPEC, LabellingWitness
from helly_solver.specs.query import ConceptsWitness, NoParams


@implement_query(SPEC)
def extended_teaching_dimension(runner: QueryRunner[NoParams]) -> Result:
    """Find the maximum, over all labellings of the points, of the minimum number of points on which at most one concept
    is consistent with the labelling.

    The witness has the `labels` of a hardest labelling, in the order of the points, and its set as a `sample`.

    >>> from helly_solver import families
    >>> result = extended_teaching_dimension(families.singletons(5))
    >>> result.value, result.witness.labels
    (4, '00000')
    """
    instance, bounds = TeachingInstance(runner), runner.bounds

    def run_search() -> None:
        if not instance.detect_twins():
            solve_extended_dimension(instance.sets, bounds, runner.context)

    def get_status() -> Status | None:
        """The bounds can meet before the set in the witness is minimum."""
        return "stopped" if bounds.has_objective and len(bounds.incumbent.points) > bounds.best_objective else None

    def build_witness(mapper: NameMapper, solution: SpecifiedLabelling) -> LabellingWitness | ConceptsWitness:
        if bounds.infeasible:
            return instance.build_twins_witness(mapper)
        concepts = runner.concepts
        labels = concepts.base.copy()
        labels[concepts.candidate_indices] ^= solution.labelling
        examples = [(x, labels[x]) for x in concepts.candidate_indices[solution.points].tolist()]
        text = "".join(map(str, labels.astype(int).tolist()))
        return LabellingWitness(labels=text, sample=mapper.map_sample(concepts, examples))

    return runner.run_solver(run_search, build_witness, status=get_status)
