"""The no-clash teaching dimension."""

from helly_solver.model.result import Result
from helly_solver.queries.functions import implement_query
from helly_solver.queries.names import NameMapper
from helly_solver.queries.runner import QueryRunner
from helly_solver.queries.teaching_instance import TeachingInstance
from helly_solver.solvers.teaching.columns import DistinctColumns
from helly_solver.solvers.teaching.no_clash import solve_no_clash_dimension
from helly_solver.solvers.teaching.recursive import Plan
from helly_solver.specs.queries.no_clash_teach import SPEC, NoClashWitness
from helly_solver.specs.query import ConceptsWitness, NoParams


@implement_query(SPEC)
def no_clash_teaching_dimension(runner: QueryRunner[NoParams]) -> Result:
    """Find the minimum t for which every concept has a sample of at most t examples such that no two concepts are
    consistent with each other's samples.

    The witness has the `samples`, by concept.

    >>> from helly_solver import families
    >>> no_clash_teaching_dimension(families.powerset(4)).value
    2
    """
    instance = TeachingInstance(runner)
    distinct: DistinctColumns

    def run_search() -> None:
        nonlocal distinct
        if not instance.detect_twins():
            distinct = DistinctColumns(instance.sets, runner.context)
            with instance.reserve_check_time() as context:
                solve_no_clash_dimension(distinct.sets, runner.bounds, context, runner.engine)

    def build_witness(mapper: NameMapper, solution: Plan) -> NoClashWitness | ConceptsWitness:
        if runner.bounds.infeasible:
            return instance.build_twins_witness(mapper)
        points = ((concept, distinct.points[solution[concept]].tolist()) for concept in sorted(solution))
        return NoClashWitness(samples=instance.map_samples(mapper, points))

    return runner.run_solver(run_search, build_witness)
