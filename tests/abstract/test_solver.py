"""Every task, encoding, SAT solver and method against the definitions, and against pygarg."""

from functools import cache
from itertools import islice
from random import Random

import pytest
from pygarg.dung import solver as pygarg

from hamlet_core.abstract import (
    Configuration,
    Framework,
    OutOfTime,
    Solver,
    encodings,
    enumeration,
    oracle,
    search,
    solver,
)
from hamlet_core.abstract.answers import SEMANTICS
from hamlet_core.abstract.dense_cubes import DenseCubes
from hamlet_core.abstract.diagram import Builder
from hamlet_core.abstract.encodings import ADMISSIBLE, ENCODINGS, complete_clauses
from hamlet_core.abstract.framework import members
from hamlet_core.abstract.generation import generate
from hamlet_core.abstract.listing import Listing
from hamlet_core.abstract.ordering import reorder
from hamlet_core.abstract.parameters import PARAMETERS, SAT_SOLVERS, Choice
from hamlet_core.abstract.reduction import reduce
from hamlet_core.abstract.sparse_cubes import SparseCubes
from hamlet_core.errors import HamletError
from tests.abstract.definitions import brute_force, random_framework

EVERY_ENCODING = (*ENCODINGS, ADMISSIBLE)


@cache
def known(seed):
    framework = random_framework(seed)
    return framework, brute_force(framework)


def random_configuration(seed, **fixed):
    random = Random(seed)
    values = {
        name: random.choice(spec.values)
        if isinstance(spec, Choice)
        else type(spec.untuned)(random.uniform(spec.low, spec.high))
        for name, spec in PARAMETERS.items()
    }
    return Configuration(values | fixed)


def assert_answers(solver, expected, arguments):
    listed = list(solver.extensions())
    assert set(listed) == expected
    assert len(listed) == solver.count() == len(expected)
    assert solver.some() in (expected or {None})
    for argument in arguments:
        holding = {extension for extension in expected if argument in extension}
        credulous, sceptical = solver.credulous(argument), solver.sceptical(argument)
        assert (credulous.accepted, sceptical.accepted) == (bool(holding), holding == expected)
        assert credulous.witness in (holding or {None})
        assert sceptical.witness in (expected - holding or {None})


def assert_all_tasks(seed, configuration=None):
    framework, truth = known(seed)
    for semantics, expected in truth.items():
        assert_answers(Solver(framework, semantics, configuration=configuration), expected, framework.arguments[:3])


@pytest.fixture
def always_sat(monkeypatch):
    """Parts small enough for brute force would never reach the SAT solver."""
    monkeypatch.setattr(enumeration, "TINY", 0)
    monkeypatch.setattr(solver, "TINY", 0)


@pytest.fixture
def sat_calls(monkeypatch):
    calls, attempt = [], oracle.Oracle.attempt
    monkeypatch.setattr(oracle.Oracle, "attempt", lambda *call: calls.append(None) or attempt(*call))
    return calls


def test_every_task_agrees_with_brute_force():
    for seed in range(400):
        assert_all_tasks(seed)


@pytest.mark.parametrize("encoding", EVERY_ENCODING)
def test_every_encoding_agrees_with_brute_force_in_any_order_on_any_sat_solver(encoding, always_sat):
    first = 20 * EVERY_ENCODING.index(encoding)
    for seed in range(first, first + 30):
        assert_all_tasks(seed, random_configuration(seed, encoding=encoding))


@pytest.mark.parametrize("repeated", [0, 4, 1000])
def test_admissible_sets_agree_with_brute_force_however_defenders_are_named(repeated, always_sat, monkeypatch):
    monkeypatch.setattr(encodings, "_MOST_REPEATED", repeated)
    for seed in range(200):
        framework, truth = known(seed)
        configuration = random_configuration(seed, encoding=ADMISSIBLE)
        assert_answers(Solver(framework, configuration=configuration), truth["preferred"], framework.arguments[:3])


def test_the_valid_encodings_are_exactly_those_whose_models_are_the_complete_labellings():
    def is_right(encoding, seed):
        framework, truth = known(seed)
        sat = oracle.Oracle(Configuration(), lambda: None)
        sat.add_all(complete_clauses(framework, encoding))
        found = []
        while len(found) <= len(truth["complete"]) and (model := sat.attempt([])):
            found.append(frozenset(literal - 1 for literal in model[: len(framework)] if literal > 0))
            sat.add([-literal for literal in model[: 2 * len(framework)]])
        return len(found) == len(truth["complete"]) and set(found) == truth["complete"]

    every = [f"{bits:06b}" for bits in range(64)]
    right = [encoding for encoding in every if all(is_right(encoding, seed) for seed in range(1, 50))]
    assert right == list(ENCODINGS)
    assert len(right) == 18


@pytest.fixture(params=["sparse", "dense"])
def cubes_at_once(request, monkeypatch):
    monkeypatch.setattr(search, "_is_sparse", lambda part: request.param == "sparse")
    monkeypatch.setattr(search, "_share_of_cubes", lambda part: 1e9)


@pytest.mark.parametrize("kind", [SparseCubes, DenseCubes])
def test_the_cubes_cover_every_extension_past_the_given_arguments(kind):
    covered = 0
    for seed in range(1, 150):
        framework, truth = known(seed)
        part = Framework(framework.arguments, framework.sources, framework.targets)
        given = Random(seed).sample(part.arguments, min(seed % 3, len(part)))
        for semantics in ("complete", "stable") if part.sources else ():
            batches = kind(part, semantics == "stable", given, lambda: None).batches()
            cubes = [set(members(cube, part.arguments)) for _, found in batches for cube in found]
            wanted = [extension for extension in truth[semantics] if extension > set(given)]
            assert all(any(cube <= extension for cube in cubes) for extension in wanted), seed
            assert all(any(set(given) < cube <= extension for extension in wanted) for cube in cubes), seed
            covered += len(wanted)
    assert covered > 100


def test_listing_agrees_with_brute_force_when_it_takes_over(always_sat, monkeypatch):
    monkeypatch.setattr(enumeration, "_BEFORE_LISTING", 1)
    monkeypatch.setattr(Listing, "cost", lambda listing: 0)
    for seed in range(120):
        framework, truth = known(seed)
        for semantics, expected in truth.items():
            listed = list(Solver(framework, semantics).extensions())
            assert (set(listed), len(listed)) == (expected, len(expected)), seed


@pytest.mark.parametrize("semantics", ["complete", "preferred", "stable"])
def test_listing_agrees_with_the_sat_solver_on_larger_frameworks(semantics):
    for seed in range(12):
        framework = generate("mixed", seed, arguments=36, degree=8, mutual=seed % 4 / 8, self_attacks=seed % 2 / 12)
        for part in reduce(framework).parts:
            sat = search.Search(part, semantics, Configuration(), lambda: None)
            assert sorted(Listing(sat.part, semantics, lambda: None).extensions()) == sorted(sat.extensions())


def test_the_listing_takes_over_where_extensions_are_many_and_nothing_falls_apart(sat_calls):
    assert Solver(generate("er", 1, arguments=70, degree=12, mutual=0.5)).count() == 2854  # as clingo counts
    assert len(sat_calls) < 2000


def test_cubes_wait_longer_where_a_framework_has_neighbourhoods():
    random, ring = (search._share_of_cubes(generate(family, arguments=300, degree=14)) for family in ("er", "ws"))
    assert random > 10 * ring > 0


def test_cubes_agree_with_brute_force(always_sat, cubes_at_once, monkeypatch):
    """The SAT solver is made to give up often, which is when cubes take over."""
    random, attempt = Random(0), oracle.Oracle.attempt
    monkeypatch.setattr(oracle.Oracle, "attempt", lambda *call: None if random.random() < 0.4 else attempt(*call))
    for seed in range(30):
        assert_all_tasks(seed, Configuration({"encoding": ADMISSIBLE if seed % 3 else "101010"}))


def test_cubes_agree_with_the_sat_solver_alone_on_frameworks_of_several_words(cubes_at_once, monkeypatch):
    for seed in range(0, 6, 2):
        framework = generate("er", seed, arguments=63 + 14 * seed, degree=14, mutual=0.15, self_attacks=0.02)
        for semantics in ("preferred", "stable"):
            with monkeypatch.context() as patch:
                patch.setattr(search, "_share_of_cubes", lambda part: 0)
                alone = set(Solver(framework, semantics).extensions())
            with monkeypatch.context() as patch:
                patch.setattr(oracle, "_CONFLICTS", 20)
                assert_answers(Solver(framework, semantics), alone, framework.arguments[:1])


@pytest.mark.parametrize("semantics", ["complete", "preferred", "stable"])
def test_the_diagram_agrees_with_the_sat_solver_on_larger_frameworks(semantics):
    for seed in range(60):
        framework = generate("mixed", seed, arguments=24, degree=4, mutual=seed % 4 / 8, self_attacks=seed % 2 / 12)
        part = Framework(range(len(framework)), framework.sources, framework.targets)
        sat = search.Search(part, semantics, Configuration(), lambda: None)
        diagram = Builder(sat.part, semantics).finish()
        assert sorted(diagram.extensions()) == sorted(sat.extensions())
        assert diagram.total == len(list(diagram.extensions()))


@pytest.mark.parametrize("encoding", EVERY_ENCODING)
def test_every_task_and_encoding_agrees_with_pygarg(encoding):
    seed = EVERY_ENCODING.index(encoding)
    framework = generate("mixed", seed, arguments=34, degree=6, mutual=0.3, self_attacks=0.03)
    arguments, attacks = framework.arguments, [list(attack) for attack in framework.attacks]
    for short, semantics in SEMANTICS.items():
        expected = set(map(frozenset, pygarg.extension_enumeration(arguments, attacks, short)))
        configuration = random_configuration(seed, encoding=encoding)
        assert_answers(Solver(framework, semantics, configuration=configuration), expected, arguments[::6])


def test_reordering_keeps_the_framework():
    for seed in range(200):
        framework, truth = known(seed)
        reordered = reorder(framework, random_configuration(seed))
        assert sorted(reordered.arguments) == framework.arguments
        assert sorted(reordered.attacks) == sorted(framework.attacks)
        assert set(Solver(reordered).extensions()) == truth["preferred"]


ORDERED = Framework.of("abcd", [("a", "b"), ("d", "d"), ("c", "b"), ("b", "c"), ("a", "c"), ("a", "d")])


@pytest.mark.parametrize(
    ("weights", "order"),
    [
        ({}, "abcd"),
        ({"received": 1}, "bcda"),
        ({"made": -1}, "bcda"),
        ({"self": 0.1}, "dabc"),
        ({"mutual": -1}, "adbc"),
        ({"difference": 1, "self": 0.5}, "dbca"),
        ({"mutual": 0.4, "self": 0.5}, "dbca"),
        ({"mutual": 0.5, "self": 0.5}, "bcda"),  # equal weights go by name
    ],
)
def test_the_heaviest_criterion_orders_first(weights, order):
    configuration = Configuration({f"arguments.{name}": weight for name, weight in weights.items()})
    assert "".join(reorder(ORDERED, configuration).arguments) == order


@pytest.mark.parametrize(
    ("selector", "order"),
    [
        ("file", "ab dd cb bc ac ad"),
        ("attacker", "bc cb dd ab ac ad"),
        ("target", "ab cb bc ac dd ad"),
        ("same", "dd ad ab ac bc cb"),
        ("inverse", "cb bc ac ab ad dd"),
    ],
)
def test_the_selector_orders_the_attacks(selector, order):
    configuration = Configuration({"attack-order": selector, "attacks.made": -1, "arguments.self": 1})
    assert " ".join(map("".join, reorder(ORDERED, configuration).attacks)) == order


def mutual(pairs):
    return [attack for a, b in pairs for attack in ((a, b), (b, a))]


def test_independent_parts_are_multiplied_and_streamed():
    solver = Solver(Framework.of(range(4000), mutual((at, at + 1) for at in range(0, 4000, 2))))
    assert solver.count() == 2**2000
    assert len(set(islice(solver.extensions(), 200))) == 200


def test_a_long_connected_framework_is_counted_without_listing():
    padovan = [1, 1, 2]  # the maximal independent sets of a path
    while len(padovan) <= 300:
        padovan.append(padovan[-2] + padovan[-3])
    assert Solver(Framework.of(range(300), mutual((at, at + 1) for at in range(299)))).count() == padovan[300]


def test_an_extension_comes_once_when_the_diagram_takes_over_in_a_product():
    star = [*((0, at) for at in range(1, 9)), *((at, at + 8) for at in range(1, 9))]  # 2**8 extensions
    stars = [(f"{copy}{a}", f"{copy}{b}") for copy in "xy" for a, b in star]
    framework = Framework.of([name for pair in stars for name in pair], mutual(stars))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(enumeration, "_QUICK", 0)
        listed = list(Solver(framework).extensions())
    assert len(listed) == len(set(listed)) == 2**16


def test_the_diagram_soon_takes_over_on_a_dense_part_where_it_is_the_quicker(sat_calls, monkeypatch):
    monkeypatch.setattr(enumeration, "_BEFORE_LISTING", 0)
    assert Solver(generate("ba", 3, arguments=170, degree=10)).count() == 63_047  # as clingo counts
    assert len(sat_calls) < 6000


def test_a_barabasi_albert_framework_of_650_arguments_counts_alike_in_any_order():
    framework = generate("ba", 3, arguments=650, degree=4)
    counts = {Solver(framework, configuration=random_configuration(seed)).count() for seed in range(2)}
    assert len(counts) == 1
    assert counts.pop() > 10**12


@pytest.mark.parametrize("name", SAT_SOLVERS)
def test_a_check_stops_each_sat_solver_in_the_middle_of_a_call(name, monkeypatch):
    monkeypatch.setattr(search, "_share_of_cubes", lambda part: 0)
    calls = []

    def check():
        calls.append(None)
        if len(calls) == 6:
            raise OutOfTime

    configuration = Configuration({"solver": name, "encoding": "111100"})
    with pytest.raises(OutOfTime):
        Solver(generate("er", arguments=400, degree=30), configuration=configuration, check=check).count()


def test_without_ergo_another_solver_steps_in(always_sat, monkeypatch):
    monkeypatch.setattr(oracle.solvers, "ergo_present", False)
    assert_all_tasks(7, Configuration({"solver": "ergo"}))


def test_mistakes_in_calls_are_named():
    with pytest.raises(HamletError, match="names 'c', which is not among the arguments"):
        Framework.of("ab", [("a", "c")])
    with pytest.raises(HamletError, match="no argument 'z'"):
        Solver(ORDERED).credulous("z")
    with pytest.raises(HamletError, match="not 'ideal'"):
        Solver(ORDERED, "ideal")
