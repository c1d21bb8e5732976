import json
import operator
from collections import Counter
from itertools import product

import numpy as np
import pytest
from oracles import learners as oracle
from samples import ROOT, SCALE, generate_classes, list_rows

import helly_solver as hs
from helly_solver import families
from helly_solver.learners import Unrealizable, project
from helly_solver.learners.domain import Domain
from helly_solver.learners.registry import STANDALONE_LEARNERS, load_learner
from helly_solver.params import SolverParams
from helly_solver.params.learners import LearnerParams
from helly_solver.runtime import jit
from helly_solver.runtime.context import SolveContext

INTERVALS = ROOT / "instances" / "intervals.json"


def draw_sample(table, size, rng):
    row = table[rng.integers(len(table))]
    return [(x, row[x]) for x in rng.integers(len(row), size=size).tolist()]


def build_learner(name, concepts, params=None, **domain_fields):
    """Return the learner as a function from (point index, label) pairs to a labelling."""
    points, context = np.arange(len(concepts.points)), SolveContext(threads=1, params=params)
    learner = load_learner(name)(Domain(concepts, concepts, points, points, **domain_fields), context)

    def fit_sample(sample, seed=0):
        examples = np.array([2 * x + label for x, label in sample], np.int64)
        return tuple(learner.fit_sample(examples, seed, context).labels.astype(int).tolist())

    return fit_sample


def test_projection_number_equals_hollow_star_number():
    seen = set()
    for concepts in [*generate_classes(60, 4, 6), families.singletons(4), families.subsets(4, 2)]:
        k = hs.hollow_star(concepts).value
        assert oracle.compute_dual_helly_number(list_rows(concepts)) == k
        assert oracle.compute_projection_number(list_rows(concepts), 6) == max(k, 2)
        seen.add(k)
    assert seen == {1, 2, 3, 4}


def test_projection_matches_definition(kernel_mode):
    rng, rejected_count = np.random.default_rng(0), 0
    for concepts in [*generate_classes(40, 6, 14), *generate_classes(4, 9, 200, seed=1), *[families.singletons(7)] * 6]:
        for k in (2, 3, None):
            voters = rng.integers(len(concepts), size=rng.integers(1, 9)).tolist()
            expected = oracle.find_projection(list_rows(concepts), voters, k or max(2, hs.hollow_star(concepts).value))
            names = [concepts.concepts[h] for h in voters]
            if expected is None:
                rejected_count += 1
                with pytest.raises(hs.InputError, match=f"k={k} is below"):
                    project(concepts, names, k)
            else:
                assert project(concepts, names, k) == concepts.concepts[expected]
    assert rejected_count
    with pytest.raises(hs.InputError, match="at least one"):
        project(families.warmuth(), [])


def test_deterministic_learners_match_definitions(kernel_mode):
    rng, differences = np.random.default_rng(1), Counter()
    shuffled_intervals = hs.ConceptClass.from_matrix(rng.permutation(families.intervals(12).matrix()))
    for concepts in [*generate_classes(40, 7, 14), families.singletons(9, empty=True), *[shuffled_intervals] * 8]:
        table, k = list_rows(concepts), max(2, hs.hollow_star(concepts).value)
        fits = {name: build_learner(name, concepts, helly_bound=k) for name in ("erm", "majority", "proper-erm")}
        for size in (0, 3, 5, 8, 9):
            sample = draw_sample(table, size, rng)
            expected = {
                "erm": table[oracle.find_erm(table, sample)],
                "majority": oracle.run_majority(table, sample),
                "proper-erm": table[oracle.run_proper_erm(table, sample, k)],
            }
            assert {name: fit(sample) for name, fit in fits.items()} == expected
            differences.update(name for name in expected if expected[name] != expected["erm"])
    assert differences["majority"] and differences["proper-erm"]


def test_deep_recursions_on_many_concepts_match_definitions():
    """The samples are longer than the memo's rows, and their version spaces have several words."""
    rng = np.random.default_rng(2)
    concepts = hs.ConceptClass.from_matrix(np.eye(131, 130, dtype=bool)[::-1][rng.permutation(131)])
    table = list_rows(concepts)
    with jit.force_mode("compiled"):
        proper_erm, majority = build_learner("proper-erm", concepts), build_learner("majority", concepts)
        majority_in_blocks = build_learner(
            "majority", concepts, SolverParams(learners=LearnerParams(max_block_words=20))
        )
        for size in (34, 40):
            sample = [(int(x), 0) for x in rng.choice([row.index(1) for row in table[:12] if 1 in row], size)]
            assert proper_erm(sample) == table[oracle.run_proper_erm(table, sample, 2)]
        for size in (70, 300):
            sample = draw_sample(table, size, rng)
            assert majority(sample) == majority_in_blocks(sample) == oracle.run_majority(table, sample)


def test_shortcuts_preserve_output_distribution_of_proper():
    rng, random_case_count, runs = np.random.default_rng(3), 0, 1500
    classes = [families.intervals(9), families.thresholds(14), families.powerset(7), families.singletons(4)]
    for concepts, size in product(classes * SCALE, (5, 9, 13)):
        table, k = list_rows(concepts)[::-1], hs.hollow_star(concepts).value
        sample = draw_sample(table, size, rng)
        expected = {table[h]: p for h, p in oracle.compute_proper_distribution(table, sample, k).items()}
        with jit.force_mode("compiled"):
            fit = build_learner("proper", hs.ConceptClass.from_matrix(table))
            counts = Counter(fit(sample, seed) for seed in range(runs))
        assert counts.keys() <= expected.keys()
        for row, p in expected.items():
            assert abs(counts[row] - runs * p) <= 1 + 4.5 * (runs * p * (1 - p)) ** 0.5
        random_case_count += len(counts) > 1
    assert random_case_count >= 4


def test_proper_gives_same_output_interpreted_and_compiled():
    concepts, outputs = families.intervals(30), []
    for mode in ("interpreted", "compiled"):
        with jit.force_mode(mode):
            sample = [(x, int(8 < x < 20)) for x in range(0, 30, 2)][::-1]
            outputs.append([build_learner("proper", concepts, helly_bound=3)(sample, seed) for seed in range(12)])
    assert outputs[0] == outputs[1] and len(set(outputs[0])) > 1


def test_one_inclusion_mistakes_equal_minimum_outdegree():
    for concepts in [*generate_classes(25, 5, 24), families.powerset(4), families.at_most(5, 2)]:
        table, fit, outdegrees = list_rows(concepts), build_learner("one-inclusion", concepts), Counter()
        for row, x in product(table, range(len(concepts.points))):
            predicted = fit([example for example in enumerate(row) if example[0] != x])
            assert predicted[:x] + predicted[x + 1 :] == row[:x] + row[x + 1 :]
            assert predicted in table
            outdegrees[row] += predicted != row
        assert max(outdegrees.values()) == hs.orientation(concepts).value


def test_one_inclusion_on_subset_of_points_uses_one_orientation():
    """The orientation depends neither on which point is the test point nor on the order of the others."""
    rng = np.random.default_rng(4)
    for concepts in generate_classes(12, 7, 70, seed=5):
        fit = build_learner("one-inclusion", concepts)
        points = rng.permutation(len(concepts.points))[:4].tolist()
        traces = {tuple((x, row[x]) for x in points) for row in list_rows(concepts)}
        mistakes = [sum(fit([e for e in trace if e != (x, y)] * 2)[x] != y for x, y in trace) for trace in traces]
        assert max(mistakes) == hs.orientation(concepts, candidates=points).value


@pytest.mark.parametrize("learner", [name for name in STANDALONE_LEARNERS if name != "svm"])
def test_learn_command_prints_fit(helly, learner):
    run = helly("learn", INTERVALS, "--sample", "2=1,4=1,6=0,2=1,1=0,3=1,1=0", "--learner", learner, "--json")
    fit = json.loads(run.out)
    assert run.status == 0 and hs.read(INTERVALS)[fit["concept"]] == set(fit["positive"])
    assert learner == "proper" or {"2", "3", "4"} <= set(fit["positive"]) <= {"2", "3", "4", "5"}
    assert (fit["kept"] is not None) == ("bounds" in fit) == (learner in ("closure", "maximum"))
    assert fit.get("k") == (3 if "proper" in learner else None)
    assert helly("learn", INTERVALS, "--sample", "", "--learner", learner).out.startswith(f"{learner}: ")


def test_improper_output_has_no_concept_name():
    fit = hs.learn(families.singletons(4), "1=0", "one-inclusion")
    assert (fit.concept, fit.positive, fit.kept) == (None, [], None)


def test_candidates_do_not_shrink_k():
    assert hs.learn(families.singletons(5).create_view(candidates=["1", "2"]), "1=0", "proper").k == 5


def test_unrealizable_sample_is_rejected_with_minimum_witness(helly):
    with pytest.raises(Unrealizable) as error:
        hs.learn(families.singletons(5), "1=0,2=0,3=0,4=0,5=0,5=1", "majority")
    assert (error.value.witness, error.value.minimum) == ([("5", 0), ("5", 1)], True)
    run = helly("learn", INTERVALS, "--sample", "1=0,2=1,3=0,4=1")
    assert run.status == 2 and "2=1, 3=0, 4=1 (a minimum witness)" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learner": "closure"}, "intersection-closed, and this is not: the intersection"),
        ({"learner": "maximum"}, "maximum, and this is not: it shatters"),
        ({"learner": "svm"}, "needs a point file"),
        ({"learner": "cal"}, "learner must be one of .* got 'cal'"),
        ({"learner": ""}, "learner must be one of"),
        ({"max_calls": 0}, "max_calls"),
        ({"sample": None}, "no sample"),
        ({"sample": "z=1"}, "no point named 'z'"),
        ({"delta": 0}, "delta"),
    ],
)
def test_learn_rejects_invalid_arguments(arguments, message):
    with pytest.raises(hs.InputError, match=message):
        hs.learn(families.warmuth(), **{"sample": "1=1"} | arguments)


@pytest.mark.parametrize("learner", ["proper", "proper-erm"])
def test_oversized_recursion_is_rejected_before_it_starts(learner):
    sample = [(str(x), 0) for x in range(100, 0, -1)] * 4
    with pytest.raises(hs.InputError, match=r"too large.*would make about 10\^"):
        hs.learn(families.singletons(200), sample, learner)


def test_call_estimate_accounts_for_shortcuts():
    sample = [(str(x), 0) for x in range(1, 16)] * 700
    assert hs.learn(families.singletons(16), sample, "proper").concept == "16"


def test_recursion_stops_at_max_calls():
    with pytest.raises(hs.InputError, match="reached its call limit"):
        build_learner("proper-erm", families.singletons(9), max_calls=20)([(x % 5, 0) for x in range(14)])


def test_zero_time_limit_gives_no_output(helly):
    run = helly("learn", INTERVALS, "--sample", "1=1", "--learner", "proper", "--time-limit", 0, "--json")
    assert run.status == 3 and json.loads(run.out)["positive"] is None


def test_long_version_space_computation_stops_at_time_limit():
    """Without polling in the kernel, this sample needs 10^11 word operations."""
    concepts = hs.ConceptClass.from_matrix(np.arange(1 << 20)[:, None] >> np.arange(20) & 1)
    domain = Domain(concepts, concepts, np.arange(1), np.arange(1))
    with jit.force_mode("compiled"):
        learner = load_learner("erm")(domain, SolveContext())
        learner.fit_sample(np.zeros(1, np.int64), 0, SolveContext())
        context = SolveContext(0.1)
        with pytest.raises(hs.Stopped):
            context.call_task(lambda: learner.fit_sample(np.zeros(10**7, np.int64), 0, context))
    assert context.token.elapsed_seconds < 5


def test_project_reads_string_as_names_and_rejects_mapping():
    concepts = hs.ConceptClass.from_sets({"a": [1], "b": [2], "ab": [1, 2]})
    assert (project(concepts, "ab"), project(concepts, "a,b,b")) == ("ab", "b")
    with pytest.raises(hs.InputError, match="voters must be a list"):
        project(concepts, {"a": 1, "b": 5})


@pytest.mark.parametrize(
    ("option", "ignoring_learner", "using_learner", "message"),
    [
        (("--delta", "1/5"), "erm", "closure", "delta is ignored"),
        (("--max-calls", 10**6), "closure", "proper-erm", "max_calls is ignored"),
        (("--seed", 3), "majority", "proper", "seed is ignored"),
    ],
)
def test_option_without_effect_is_reported(helly, option, ignoring_learner, using_learner, message):
    for learner in (ignoring_learner, using_learner):
        run = helly("learn", INTERVALS, "--sample", "2=1", "--learner", learner, *option)
        assert run.status == 0 and (message in run.err) == (learner == ignoring_learner)


def test_instance_keys_without_effect_are_reported(caplog):
    concepts = hs.ConceptClass.from_sets([["a"], ["b"]], weights=[1, 2], costs=[3, 4], candidates=["a"])
    hs.learn(concepts, "a=1")
    hs.simulate(concepts, trials=1)
    assert caplog.messages == [
        "learn ignores the weights and costs and candidates of the instance",
        "simulate ignores the costs and candidates of the instance",
    ]


@pytest.mark.parametrize(
    ("run", "attribute"),
    [
        (lambda: hs.learn(families.singletons(3), "1=1"), "concept"),
        (lambda: hs.simulate(families.singletons(3), trials=1), "curves"),
        (lambda: hs.learners.hardness("theorem-10", k=4), "forced"),
    ],
)
def test_results_are_neither_truth_values_nor_comparable(run, attribute):
    result = run()
    with pytest.raises(TypeError, match=r"\.status"):
        bool(result)
    for compare, other in product((operator.eq, operator.ne, operator.le), (1, "1", run())):
        with pytest.raises(TypeError, match=rf"\.{attribute}"):
            compare(result, other)


@pytest.mark.parametrize(
    ("arguments", "solver"),
    [
        (("learn", INTERVALS, "--sample", "2=1", "--learner", "proper"), "proper"),
        (("simulate", INTERVALS, "--trials", 3), "simulation"),
        (("hardness", "theorem-10", "k=4"), "exact-sum"),
    ],
)
def test_commands_report_statistics_and_log_progress(helly, arguments, solver):
    run = helly(*arguments, "--json", "--verbose", "--threads", 1)
    result = json.loads(run.out)
    record = next(each for each in result["statistics"]["solvers"] if each["solver"] == solver)
    assert record["work"] > 0 and record["seconds"] <= result["seconds"] and result["statistics"]["threads"] == 1
    assert f"{arguments[0]}: " in run.err
