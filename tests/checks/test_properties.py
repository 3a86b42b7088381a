"""What the diagnostics claim, held against recompiling seeded random rule files."""

import cProfile
import io
import pstats
import re
from random import Random

import pytest

from benchmarks import rule_files
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.registry import run_checks
from hamlet_core.cli.messages import print_diagnostics
from tests.checks.marked import analyse, mended, parse
from tests.checks.test_cases import CASES
from tests.compiler import theories


def random_files(make, count):
    rng = Random(make.__name__)
    for _ in range(count):
        theory = make(rng)
        yield {"main.hamlet": theory.text() + theory.text(0)}


def having(analysis, code):
    return [found for found in analysis.diagnostics if found.code == code]


def rule_at(analysis, span):
    rules = (rule for rule in analysis.program.rules if rule.source.name == span.source.name)
    return next(rule for rule in rules if rule.start <= span.start < rule.span.end)


def allowed(analysis):
    space = analysis.space
    regions = {name: space.allowed(name) for name in space.algorithms}
    return {name: (region.first(100), space.counts(name)) for name, region in regions.items()}


@pytest.mark.parametrize("make", [theories.propositional, theories.constrained])
def test_doubt_is_reported_and_each_fix_settles_it(make):
    fixes = 0
    for files in random_files(make, 80):
        before = analyse(files)
        doubt = any(argument.status is Status.UNDECIDED for argument in before.framework.arguments)
        assert doubt == bool(having(before, "conflict")), files
        for found in having(before, "conflict"):
            for fix in found.fixes:
                fixes += 1
                after = analyse(mended(files, fix))
                assert found.span[1:] not in [other.span[1:] for other in having(after, "conflict")], files
                assert not having(after, "sup-cycle"), files
                assert undecided(after) < undecided(before), files
    assert fixes > 20


def undecided(analysis):
    return sum(argument.status is Status.UNDECIDED for argument in analysis.framework.arguments)


def test_faded_rules_are_those_that_lost_and_implied_rules_can_go():
    faded = implied = 0
    for files in random_files(theories.constrained, 150):
        before = analyse(files)
        for found in having(before, "defeated"):
            arguments = before.framework.by_rule[rule_at(before, found.span)]
            acting = [argument for argument in arguments if "classification" not in argument.conclusion[-1]]
            assert found.faded == all(argument.status is Status.DEFEATED for argument in acting), files
            faded += found.faded
        for found in having(before, "implied"):
            implied += 1
            assert allowed(analyse(mended(files, found.fixes[0]))) == allowed(before), files
    assert faded > 5 and implied > 5


def test_the_blamed_rules_leave_nothing_and_none_can_be_spared():
    checked = 0
    for files in random_files(theories.constrained, 200):
        analysis = analyse(files)
        space = analysis.space
        if not space.counts().accepted + space.counts().undecided:
            assert not analysis.ok, files
        for found in having(analysis, "impossible"):
            checked += 1
            names = re.findall(r"dt|knn", found.message.rpartition("pipeline")[2]) or space.algorithms
            rules = {rule_at(analysis, span) for span in (found.span, *(label.span for label in found.related))}
            for spared in None, *rules:
                arguments = [a for rule in rules - {spared} for a in analysis.framework.by_rule[rule]]
                claims = [argument.claim for argument in arguments if argument.status is Status.ACCEPTED]
                assert all(space.region(name, claims).empty for name in names) == (spared is None), files
    assert checked > 10


def test_no_mangled_file_breaks_a_check_or_a_renderer():
    rng, cases = Random(0), [parse(case)[0] for case in CASES.values() if "hamlet:" not in case]
    lines = [line for files in cases for line in files["main.hamlet"].splitlines()]
    words = [*re.findall(r"\w+", " ".join(lines)), *["X", "_", "[]", '"é"', "-p", "1.5", "f(X)", "[[1]]"] * 30]
    for _ in range(200):
        files = dict(rng.choice(cases))
        name = rng.choice(list(files))
        text = files[name] + "\n".join(rng.sample(lines, 3)) + "\n"
        files[name] = re.sub(r"\w+", lambda word: rng.choice(words) if rng.random() < 0.06 else word[0], text)
        found = analyse(files).diagnostics
        assert all(0 <= d.span.start <= d.span.end <= len(d.span.source.text) for d in found), files
        print_diagnostics(found, io.StringIO())


def repeated(template):
    def text(count):
        lines = (template.format(n=n, next=n + 1) for n in range(count // template.count(".")))
        return "\n".join([*rule_files.space(5), *lines])

    return text


@pytest.mark.parametrize(
    "shape",
    [
        rule_files.many_against_many,
        rule_files.ranked,
        repeated("r{n} :=> forbidden([step{n}], model{n}). sup(r{n}, q{n}). t{n} : why{n} => so{n}(a)."),
        repeated("a :-> p{n}. undercut(a). budget({next}). p. -p."),
        repeated("a{n} :=> mandatory([s0], classification). b{n} : p{n} => p{next}."),
    ],
)
def test_the_work_grows_no_faster_than_the_file(shape):
    def calls(statements):
        analysis, profile = analyse(shape(statements)), cProfile.Profile()
        profile.runcall(list, run_checks(analysis))
        return pstats.Stats(profile).total_calls

    assert calls(500) < 6 * calls(100)
