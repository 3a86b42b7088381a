"""`hamletc run --editor`: a run as the language server's child. docs/search.md has the protocol."""

import argparse
import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hamlet_core.analysis import Analysis, Options, analyze_source
from hamlet_core.api import read_profile
from hamlet_core.cli.run_result import best_in_words
from hamlet_core.errors import HamletError
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.wording import figure, progress_line
from hamlet_core.streams import take_stdin
from hamlet_core.syntax.source import overlay

if TYPE_CHECKING:
    from hamlet_core.search.run import RunResult

_PAUSE = 0.25  # seconds between lines of progress


class EditorDisplay:
    """The run stops when stdin is closed, or when nobody reads stdout any more."""

    def __init__(self, stop: threading.Event) -> None:
        self.searching = False
        self._stop = stop
        self._out = sys.stdout
        self._last = 0.0

    def analyze(self, args: argparse.Namespace, settings: dict[str, Any]) -> Analysis:
        """Analyse the rule file as the editor has it."""
        read = overlay(_unsaved(sys.stdin.buffer.readline()))
        threading.Thread(target=self._await_end, args=(take_stdin(),), daemon=True).start()
        options = Options(args.data, args.target, args.policy, **settings)
        return analyze_source(read(args.file, str(args.file)), options, read_profile, reader=read)

    def show(self, event: Remark | Progress) -> None:
        """Write a remark, and progress now and then."""
        if isinstance(event, Remark):
            self._write("warning" if event.kind == "warning" else "note", event.message)
            return
        self.searching = True
        if event.phase == "fitting" or time.monotonic() > self._last + _PAUSE:
            self._last, best = time.monotonic(), event.best
            state = {"fraction": event.fraction, "trials": event.trials, "best": best and best.score}
            self._write("progress", progress_line(event), **state, pipeline=best and str(best.configuration.pipeline))

    def close(self) -> None:
        """There is nothing to take away."""

    def finished(self, result: "RunResult", facts: dict[str, Any]) -> None:
        """Write the last line."""
        value, low, high = map(figure, result.estimate[:3])
        # An editor may show only the start of it.
        expected = f"Expect {result.run.metric} {value} on new data ({low} to {high})"
        self._write("done", f"{expected}, from {best_in_words(result)}", **facts)

    def failed(self, error: HamletError) -> None:
        """Write the last line."""
        self._write("error", str(error))

    def _write(self, event: str, message: str, **facts: Any) -> None:
        try:
            print(json.dumps({"event": event, "message": message, **facts}), file=self._out, flush=True)
        except OSError:
            self._stop.set()
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._out.fileno())

    def _await_end(self, stdin: int) -> None:
        # By descriptor: a thread that waits inside sys.stdin's buffer would abort the interpreter at its exit.
        with suppress(OSError):
            while os.read(stdin, 4096):
                pass
        self._stop.set()


def _unsaved(line: bytes) -> dict[Path, str]:
    with suppress(ValueError):
        texts = json.loads(line)
        if isinstance(texts, dict) and all(isinstance(text, str) for text in texts.values()):
            return {Path(path).resolve(): text for path, text in texts.items()}
    raise HamletError("--editor expects one line on stdin: a JSON object from paths to unsaved texts")
