"""What the checks of stars and hollow stars share."""

from helly_solver.checker.inputs import require
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.samples import Example
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import CheckError, format_value


def require_private_concepts(
    concepts: ConceptClass, sample: list[Example], private_concepts: list[int], disagreement_counts: Array
) -> None:
    """Require that example i of `sample`, and no other, refutes `private_concepts[i]`."""
    require(
        len(private_concepts) == len(sample),
        f"witness.concepts has {len(private_concepts)} concepts, but the sample has {len(sample)} examples",
    )
    for (point, label), concept in zip(sample, private_concepts, strict=True):
        poll_cancellation()
        concept_label = concepts.base[point] != (point in concepts.deviations[concept])
        if concept_label == label or disagreement_counts[concept] != 1:
            raise CheckError(
                f"concept {format_value(concepts.concepts[concept])} must differ from the sample "
                f"at point {format_value(concepts.points[point])}, and only there"
            )
