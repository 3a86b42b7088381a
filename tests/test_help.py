"""Every `--help`, and the options that commands share."""

import argparse
import re
import shlex
from collections import defaultdict
from pathlib import Path

import pytest

from hamlet_core.cli.main import COMMANDS, parse_arguments
from hamlet_core.cli.tables import aligned

MANUAL = (Path(__file__).parents[1] / "docs/commands.md").read_text(encoding="utf-8")


def with_subcommands(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                yield from with_subcommands(child)


@pytest.fixture(scope="module")
def parsers():
    """By the words that call each, such as `hamletc af solve`."""
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(argparse.ArgumentParser, "print_help", lambda parser: found.update({parser.prog: parser}))
        for words in [[], *([command] for command in COMMANDS)]:
            with pytest.raises(SystemExit):
                parse_arguments([*words, "--help"])
    return {parser.prog: parser for top in list(found.values()) for parser in with_subcommands(top)}


def test_each_help_ends_in_an_example_that_can_be_copied(parsers, hamletc, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    assert "hamletc af generate" in parsers
    for name in parsers:
        last = hamletc(*name.split()[1:], "--help").out.splitlines()[-1]
        assert last.startswith(f"example: {name}")
        for call in last.removeprefix("example: ").split(" && "):
            parse_arguments(shlex.split(call)[1:])


def test_each_command_is_in_the_manual(parsers):
    for name in parsers.keys() - {"hamletc"}:
        assert re.search(rf"(?m)^\|[^|]*`{name.removeprefix('hamletc ')}\b", MANUAL), name


def test_an_option_is_explained_and_spelled_alike_everywhere(parsers):
    spellings = defaultdict(set)
    for name, parser in parsers.items():
        for action in parser._actions:
            assert action.help or isinstance(action, argparse._SubParsersAction), (name, action.dest)
            if "-o" in action.option_strings:
                assert "--output" in action.option_strings, name
            elif action.option_strings:
                spellings[action.option_strings[-1]].add((action.metavar, action.nargs))
    assert {option: ways for option, ways in spellings.items() if len(ways) > 1} == {}


def test_a_wrong_option_gets_the_commands_own_usage(hamletc):
    status, _, err = hamletc("run", "kb.hamlet", "--budget", "5")
    assert status == 2
    assert "[--time S]" in err
    assert err.endswith("hamletc run: error: unrecognized arguments: --budget 5\n")


def test_check_takes_json_as_the_others_do(hamletc, example):
    assert hamletc("check", example, "--json") == hamletc("check", example, "--format", "json")


def test_columns_line_up_on_a_terminal():
    rows = [("名前", "1", ""), ("a\x1b", "200", "note"), ("e\u0301", "3", "")]
    assert aligned(rows, "<><", " ") == [" 名前       1", " a\\u{1b}  200  note", " e\u0301          3"]


def test_a_table_in_place_of_the_rule_file_leads_to_init(hamletc, example, monkeypatch):
    monkeypatch.chdir(example.parent)
    Path("big.parquet").write_bytes(b"PAR1\xff\x00")
    for table in ("penguins.csv", "big.parquet"):
        advice = f"`hamletc init {table} --target species` writes one for it"
        expected = f"error: {table} looks like a table, not a rule file; {advice}\n"
        assert hamletc("compile", table, "--target", "species") == (1, "", expected)
    assert hamletc("check", example.rename("rules.csv")).status == 0


def test_commands_on_the_trials_give_warnings_one_line(hamletc, tmp_path):
    rules = tmp_path / "kb.hamlet"
    rules.write_text('use("hamlet:paper"). a :=> only([dt]). b :=> only([knn]). step(empty).')
    first = hamletc("trials", rules).err.splitlines()[0]
    assert re.fullmatch(r"warning\[conflict\]: `b` and `a` .* \(and 1 more\); see `hamletc check`", first)
