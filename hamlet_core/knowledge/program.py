"""A rule file together with all that it includes, the policy and the learned file."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.rulefile import RuleFile, read_rules
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.unreadable import unreadable
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import MAX_FILE_BYTES, Reader, Source, read_source
from hamlet_core.syntax.terms import name_of, parts

SHIPPED_PREFIX = "hamlet:"
SHIPPED_FOLDER = Path(__file__).resolve().parent / "shipped"
MAX_FILES = 200


def shipped_names() -> list[str]:
    """`hamlet:NAME` for each shipped file."""
    return sorted(SHIPPED_PREFIX + path.stem for path in SHIPPED_FOLDER.glob("*.hamlet"))


def shipped_path(name: str) -> Path:
    """The file behind `hamlet:NAME`."""
    if name not in (names := shipped_names()):
        raise HamletError(f"`{name}` is not a shipped file; there are {', '.join(names)}")
    return SHIPPED_FOLDER / f"{name.removeprefix(SHIPPED_PREFIX)}.hamlet"


def locate(written: str, source: Source) -> Path:
    """A path as written in a source: relative to its file, or else to the working folder."""
    folder = source.path.parent if source.path else Path.cwd()
    return Path(os.path.realpath(folder / written))


class Program:
    """Files in the order in which they take effect: each after those that it includes."""

    def __init__(self, reader: Reader = read_source, previous: "Program | None" = None) -> None:
        self.files: list[RuleFile] = []
        self.diagnostics: list[Diagnostic] = []
        self.rules: list[Rule] = []  # those without flaws
        self.by_name: dict[str, list[Rule]] = {}  # the same, by the predicate that they conclude
        self.includes: dict[Rule, Source] = {}  # where each `use` leads
        self.missing: list[Path] = []  # includes that could not be read, and a learned file that is not there
        self._reader = reader
        self._earlier = {(f.source.name, f.source.path): f for f in previous.files} if previous else {}
        self._by_path: dict[Path, Source] = {}
        self._below: dict[Source, set[Source]] = {}

    @property
    def sources(self) -> list[Source]:
        """Every text that was read or made."""
        return [file.source for file in self.files]

    @cached_property
    def order(self) -> dict[Source, int]:
        """The place of each among them. Read it once the program is whole."""
        return {file.source: index for index, file in enumerate(self.files)}

    @cached_property
    def labels(self) -> dict[str, list[Rule]]:
        """The rules that carry each label, flawed ones too. Read it once the program is whole."""
        labels: dict[str, list[Rule]] = {}
        for file in self.files:
            if file.origin is not Origin.BUILT_IN:
                for rule in file.rules:
                    if label := rule.logic.label:
                        labels.setdefault(label, []).append(rule)
        return labels

    def stating(self, name: str) -> list[Rule]:
        """The sound facts and rules that conclude this predicate."""
        return self.by_name.get(name, [])

    def replaces(self, rule: Rule, other: Rule) -> bool:
        """Whether the first statement's value takes the place of the second's."""
        if rule.origin is not other.origin:
            return rule.origin > other.origin
        return other.source in self._below[rule.source]

    def add(self, source: Source, origin: Origin) -> Source:
        """Take in a source and all that it includes, and return the copy that spans refer to."""
        if source.path in self._by_path:
            return self._by_path[source.path]
        file = read_rules(source, origin, self._earlier.get((source.name, source.path)))
        source = file.source
        if source.path:
            self._by_path[source.path] = source
        below: set[Source] = set()
        for included in self._include_all(file):
            if included in self._below:  # else it is still being read: it includes this file
                below |= {included, *self._below[included]}
        self._below[source] = below
        self.files.append(file)
        self.diagnostics += file.diagnostics
        sound = [rule for rule in file.rules if not rule.logic.flaws]
        self.rules += sound
        for rule in sound:
            self.by_name.setdefault(rule.logic.name, []).append(rule)
        return source

    def seal(self) -> None:
        """Let go of the earlier version, so that an editing session keeps no chain of them."""
        self._earlier = {}

    def _include_all(self, file: RuleFile) -> Iterator[Source]:
        for rule in [rule for rule in file.rules if rule.logic.name == "use" and not rule.logic.flaws]:
            written = name_of(parts(rule.logic.head)[0])
            try:
                self.includes[rule] = self._include(written, file)
                yield self.includes[rule]
            except HamletError as error:
                path = locate(written, file.source)
                self.diagnostics.append(unreadable("include", rule, error, path, shipped_names()))

    def _include(self, written: str, file: RuleFile) -> Source:
        if written.startswith(SHIPPED_PREFIX):
            path, name, origin = shipped_path(written), written, Origin.SHIPPED
        else:
            path, origin = locate(written, file.source), file.origin
            name = os.path.normpath(os.path.join(os.path.dirname(file.source.name), written))
        if path in self._by_path:
            return self._by_path[path]
        if len(self._by_path) >= MAX_FILES:
            raise HamletError(f"at most {MAX_FILES} files may be included")
        try:
            if os.path.exists(path) and not os.path.isfile(path):  # reading a pipe would never end
                raise HamletError(f"cannot read {name}: it is not a plain file")
            source = self._reader(path, name)
        except HamletError:
            self.missing.append(path)
            raise
        if sum(len(read.text) for read in (*self._by_path.values(), source)) > MAX_FILE_BYTES:
            raise HamletError(f"with {name} the rule files are over {MAX_FILE_BYTES // 10**6} MB in all, the limit")
        return self.add(source, origin)
