"""The recursive teaching dimension."""

from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.queries.teaching_instance import TeachingInstance
from helly_solver.runtime.arrays import Array
from helly_solver.solvers.teaching.recursive import Plan, solve_recursive_dimension
from helly_solver.specs.queries.recursive_teach import SPEC, PlanWitness
from helly_solver.specs.query import ConceptsWitness, NoParams


@implement_query(SPEC)
def recursive_teaching_dimension(runner: QueryRunner[NoParams]) -> Result:
    """Repeatedly remove the concepts that have the smallest teaching sets. The recursive teaching dimension is the
    maximum size of the sets that were removed.

    The witness has a `plan`, in which each concept's sample refutes all later concepts, and the `concepts` of a
    subclass in which no concept can be taught with fewer examples than the lower bound.

    >>> from helly_solver import families
    >>> recursive_teaching_dimension(families.intervals(6)).value
    2
    """
    instance = TeachingInstance(runner)
    subclasses: list[Array] = []

    def run_search() -> None:
        if not instance.detect_twins():
            with instance.reserve_check_time() as context:
                solve_recursive_dimension(instance.sets, runner.bounds, context, runner.engine, subclasses.append)

    def build_witness(mapper: NameMapper, plan: Plan) -> PlanWitness | ConceptsWitness:
        if runner.bounds.infeasible:
            return instance.build_twins_witness(mapper)
        samples = instance.map_samples(mapper, plan.items())
        return PlanWitness(
            plan=[{"concept": name, "sample": sample} for name, sample in samples.items()],
            concepts=mapper.map_concepts(runner.concepts, subclasses[-1]),
        )

    return runner.run_solver(run_search, build_witness)
