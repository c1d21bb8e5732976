"""Size limits. Input beyond them is rejected with a message before it can exhaust the memory."""

from helly_solver.runtime.errors import InputError

MAX_POINTS = 10_000_000
MAX_CONCEPTS = 10_000_000
MAX_INCIDENCES = 200_000_000
MAX_CELLS = 2_000_000_000  # concepts times points, where a method needs the dense matrix
MAX_DIGITS = 1_000  # of one number, including its exponent
MAX_TOTAL_DIGITS = 3_000  # of the sum of all weights, or of all costs, over their common denominator
MAX_RESULT_DIGITS = MAX_DIGITS + MAX_TOTAL_DIGITS + 100  # of a number in a result


def require_at_most(count: int, limit: int, description: str) -> None:
    if count > limit:
        count_text = f"{count:,}" if count < 10**30 else "more than 10^30"
        raise InputError(f"too large: {count_text} {description}, and the limit is {limit:,}")


def require_shape(point_count: int, concept_count: int, incidence_count: int = 0) -> None:
    require_at_most(point_count, MAX_POINTS, "points")
    require_at_most(concept_count, MAX_CONCEPTS, "concepts")
    require_at_most(incidence_count, MAX_INCIDENCES, "incidences")
