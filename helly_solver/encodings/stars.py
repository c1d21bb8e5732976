"""Stars and hollow stars as a CNF.

In both, each example has a private concept: one that it alone refutes. A hollow star refutes every concept, and a star
does not. Example 2x + y is point x with label y.
"""

from helly_solver.encodings.bitsets import iterate_bits, pack_indices, pack_sets
from helly_solver.encodings.clauses import Cnf
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.cancellation import poll_cancellation


class RefutationTable:
    """The incidence of examples and the concepts that they refute, as bitsets.

    No star has two examples that refute the same concepts, so only the first of them is in `distinct_examples`.
    """

    def __init__(self, concepts: ConceptClass, is_hollow: bool) -> None:
        self.is_hollow = is_hollow
        self.all_concepts = (1 << len(concepts)) - 1
        self.negative_examples = (4 ** len(concepts.points) - 1) // 3
        self.refuted: list[int] = []  # for each example, the concepts that it refutes
        first_examples: dict[int, int] = {}
        for column, is_flipped in zip(pack_sets(concepts.deviations.transpose()), concepts.base.tolist(), strict=True):
            poll_cancellation()
            positive = column ^ self.all_concepts if is_flipped else column
            for refuted in (positive, positive ^ self.all_concepts):
                first_examples.setdefault(refuted, len(self.refuted))
                self.refuted.append(refuted)
        first_examples.pop(0, None)
        self.distinct_examples = pack_indices(list(first_examples.values()), len(self.refuted))
        base_refuters = self.negative_examples * 2 - pack_indices(2 * concepts.base.nonzero()[0], len(self.refuted))
        self.refuters: list[int] = []  # for each concept, the examples that refute it
        for row in pack_sets(concepts.deviations):
            poll_cancellation()
            self.refuters.append(base_refuters ^ 3 * int(f"{row:b}", 4))  # base 4 moves bit x to bit 2x


def build_star_formula(table: RefutationTable) -> Cnf:
    """Variable e + 1 is true if example e is selected. The models are the (hollow) stars of distinct examples.

    Concept c has a variable `private[c]`, which allows at most one selected refuter, and along its refuters a chain of
    variables `seen`, which are true from the first selected refuter onward.
    """
    cnf = Cnf(len(table.refuted), [], {example + 1: 1 for example in sorted(iterate_bits(table.distinct_examples))})
    cnf.reserve_clauses(3 * len(table.refuters) * (len(cnf.objective) // 2))
    cnf.clauses += ([-selected] for selected in range(1, cnf.variables + 1) if selected not in cnf.objective)
    private = cnf.create_variables(len(table.refuters))
    for selected in cnf.objective:
        poll_cancellation()
        cnf.clauses.append([-selected, *(private[c] for c in iterate_bits(table.refuted[selected - 1]))])
    unrefuted = []
    for c, refuters in enumerate(table.refuters):
        poll_cancellation()
        variables = [example + 1 for example in iterate_bits(refuters & table.distinct_examples)]
        seen = cnf.create_variables(len(variables) + 1)
        for selected, before, after in zip(variables, seen, seen[1:], strict=False):
            cnf.clauses += ([-selected, after], [-before, after], [-private[c], -before, -selected])
        unrefuted.append(-seen[-1])
        if table.is_hollow:
            cnf.clauses.append(variables)
    if not table.is_hollow:
        cnf.clauses.append(unrefuted)
    return cnf
