import json
import signal
import subprocess
import sys
from decimal import Decimal

import pytest

from hamlet_core.abstract import Configuration, Framework, Solver, read, write
from hamlet_core.abstract.generation import generate

DEBATE = Framework.of("abcde", [("a", "b"), ("b", "a"), ("a", "c"), ("b", "c"), ("c", "d"), ("e", "e")])
SOLVE = [sys.executable, "-m", "hamlet_core", "af", "solve"]


@pytest.fixture
def debate(tmp_path):
    (tmp_path / "debate.apx").write_text(write(DEBATE))
    return tmp_path / "debate.apx"


@pytest.fixture
def hard(tmp_path):
    """One extension is at hand: `key`, which attacks everything, is tried first. The rest is too large for cubes."""
    inner = generate("er", arguments=1010, degree=24)
    attacks = [attack for name in inner.arguments for attack in (("key", name), (name, "key"))]
    (tmp_path / "hard.apx").write_text(write(Framework.of(["key", *inner.arguments], attacks + inner.attacks)))
    (tmp_path / "first.json").write_text(Configuration({"solver": "ergo", "encoding": "admissible"}).to_json())
    return "-p", "EE-PR", "-f", tmp_path / "hard.apx", "--config", tmp_path / "first.json"


def extensions(text):
    assert text.startswith("[[") and text.endswith("]]\n")
    return sorted(sorted(filter(None, part.split(","))) for part in "".join(text.split())[2:-2].split("],["))


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        ("DC-PR -a a", "YES\nw a d\n"),
        ("DC-CO -a c", "NO\n"),
        ("DS-PR -a d", "YES\n"),
        ("DS-PR -a a", "NO\nw b d\n"),
        ("DS-CO -a d", "NO\nw\n"),
        ("DS-ST -a c", "YES\n"),
        ("SE-GR", "w\n"),
        ("SE-ST", "NO\n"),
        ("EE-ST", "[]\n"),
        ("EE-GR", "[[]]\n"),
        ("ce-co", "3\n"),
    ],
)
def test_answers_are_those_of_iccma(hamletc, debate, call, answer):
    assert hamletc("af", "solve", "-f", debate, "-p", *call.split()) == (0, answer, "")


def test_enumeration_prints_what_the_api_finds(hamletc, tmp_path):
    for seed in range(12):
        framework = generate("ba", seed, arguments=4 + 3 * seed, degree=2, mutual=1 if seed % 2 else 0.5)
        (tmp_path / "f.tgf").write_text(write(framework, "tgf"))
        printed = hamletc("af", "solve", "-p", "EE-PR", "-f", tmp_path / "f.tgf", "-fo", "tgf").out
        assert extensions(printed) == sorted(map(sorted, Solver(framework).extensions()))


def test_a_count_may_have_thousands_of_digits(hamletc, tmp_path):
    (tmp_path / "f.af").write_text("p af 30000\n" + "".join(f"{at + 1} {(at ^ 1) + 1}\n" for at in range(30000)))
    assert int(Decimal(hamletc("af", "solve", "-p", "CE-PR", "-f", tmp_path / "f.af").out)) == 2**15000


def test_it_describes_itself(hamletc):
    assert hamletc("af", "solve").out.startswith("hamletc af ")
    assert hamletc("af", "solve", "--formats").out == "[apx,tgf,i23]\n"
    assert len(hamletc("af", "solve", "--problems").out.split(",")) == 20


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        ("-p DC-PR", 2, "name it with -a"),
        ("-p DC-PR -a z", 1, "has no argument `z`"),
        ("-p EE-ID", 2, "invalid choice"),
        ("-p EE-PR --timeout nan", 2, "must be at least"),
        ("-p EE-PR -fo i23", 1, "debate.apx:1: expected `p af N`"),
        ("-p EE-PR --config absent.json", 1, "absent.json: No such file"),
    ],
)
def test_mistakes_are_named(hamletc, debate, call, status, message):
    result = hamletc("af", "solve", "-f", debate, *call.split())
    assert (result.status, result.out) == (status, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"format": 2, "parameters": {}}, "needs a newer hamletc"),
        ({"format": 1, "parameters": {"encodng": "111100"}}, "did you mean `encoding`?"),
        ({"format": 1, "parameters": {"encoding": "110000"}}, "must be one of 001111"),
        ({"format": 1, "parameters": {"cadical.restartint": 1.5}}, "a whole number from 1 to 1000"),
        ([], "is not a configuration"),
    ],
)
def test_a_bad_configuration_is_refused(hamletc, debate, tmp_path, stored, message):
    (tmp_path / "c.json").write_text(json.dumps(stored))
    result = hamletc("af", "solve", "-p", "EE-PR", "-f", debate, "--config", tmp_path / "c.json")
    assert result.status == 1
    assert message in result.err


def test_a_timeout_leaves_the_list_open(hamletc, hard):
    result = hamletc("af", "solve", *hard, "--timeout", 0.5)
    assert (result.status, result.err) == (1, "error: no complete answer within 0.5 s\n")
    assert not result.out.endswith("]]\n")


@pytest.mark.skipif(sys.platform == "win32", reason="the test sends Ctrl-C as a signal")
def test_output_is_streamed_and_ctrl_c_stops_the_sat_solver(hard, monkeypatch, request):
    # A shell's background job ignores Ctrl-C, and so would its children.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with subprocess.Popen([*SOLVE, *hard, "--timeout", "20"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            assert child.stdout.read(6) == b"[[key]"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60) == (b"", b"")
            assert child.returncode == 130
        finally:
            child.kill()


def test_solving_standard_input_imports_no_heavy_library():
    text = write(generate("ws", arguments=40, degree=8))
    command = [sys.executable, "-X", "importtime", *SOLVE[1:], "-p", "CE-PR", "-f", "-"]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "pysat.solvers" in imported
    assert not imported & {"lark", "networkx", "numpy", "hamlet_core.analysis", "hamlet_core.compilation"}


@pytest.mark.parametrize("family", ["ba", "er", "ws"])
def test_generation_is_seeded_and_has_the_shape_asked_for(hamletc, tmp_path, family):
    call = "af", "generate", family, "-n", 200, "--degree", 8, "--mutual", 0.5
    assert hamletc(*call).out == hamletc(*call).out != hamletc(*call, "--seed", 1).out
    assert hamletc(*call, "--count", 2, "-o", tmp_path / "set", "--to", "tgf").status == 0
    framework = read(tmp_path / "set" / f"{family}-1.tgf")
    assert write(framework) == hamletc(*call, "--seed", 1).out
    edges = {frozenset(attack) for attack in framework.attacks}
    assert len(framework) == 200
    assert len(edges) == pytest.approx(800, rel=0.1)
    assert len(framework.attacks) == pytest.approx(1.5 * len(edges), rel=0.05)


def test_impossible_shapes_are_refused(hamletc):
    assert "must be less than the number of arguments" in hamletc("af", "generate", "ws", "-n", 5, "--degree", 5).err
    assert "past the limit" in hamletc("af", "generate", "er", "-n", 10**9).err


def test_reorder_writes_the_same_framework_in_another_order(hamletc, debate, tmp_path):
    (tmp_path / "c.json").write_text(Configuration({"arguments.self": 1}).to_json())
    call = "af", "reorder", "-f", debate, "--config", tmp_path / "c.json"
    assert hamletc(*call, "-o", tmp_path / "out.tgf").status == 0
    reordered = read(tmp_path / "out.tgf")
    assert (reordered.arguments, reordered.attacks) == (list("eabcd"), DEBATE.attacks)
    numbered = hamletc(*call, "--to", "i23")
    assert numbered.out.startswith("p af 5\n# 1 was e\n")
    assert "renumbered" in numbered.err
    assert "is the framework itself" in hamletc(*call, "-o", debate).err
