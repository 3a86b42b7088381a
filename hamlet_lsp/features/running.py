"""Run AutoML: `hamletc run` in a child process, on the buffers' current text, with progress and cancel."""

import asyncio
import json
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hamlet_lsp.children import give_way, last_words
from hamlet_lsp.chores import Rules
from hamlet_lsp.session import Session
from hamlet_lsp.view import View


@dataclass
class Run:
    """A search that is going on."""

    cancelled: asyncio.Event = field(default_factory=asyncio.Event)
    best: float | None = None


async def start(view: View) -> None:
    """Returns at once. Progress, a message and `hamlet/status` tell the rest."""
    session, analysis = view.session, view.analysis
    errors = [d for d in (*view.project.trouble, *analysis.diagnostics) if d.severity == "error"]
    if view.project.key in session.runs:
        session.say(f"AutoML is already running on {analysis.root.name}")
    elif analysis.path is None or not analysis.path.parent.is_dir():
        session.say("save the rules in a file first; the trials are stored beside it", types.MessageType.Error)
    elif errors:
        session.say(f"cannot run: {errors[0].span.place}: {errors[0].message}", types.MessageType.Error)
    elif analysis.settings.data is None:
        session.say('name a table first, as in `dataset("churn.csv", "churn").`', types.MessageType.Error)
    else:
        run = session.runs[view.project.key] = Run()
        session.spawn(_conduct(view, run))


async def cancel(view: View) -> None:
    """The run keeps its trials, and still hands back a model."""
    if run := view.session.runs.get(view.project.key):
        run.cancelled.set()


async def _conduct(view: View, run: Run) -> None:
    session, token = view.session, None
    ending: dict[str, Any] = {"event": "error", "message": "the run failed"}
    try:
        session.tell(session.on_rest)
        token = await _begin(session, run, view.analysis.root.name)
        ending = await _follow(view, run, token)
    except OSError as error:
        ending["message"] = f"cannot start the run: {error}"
    finally:
        del session.runs[view.project.key]
        # The hints and actions must be there by the time the user is told.
        if project := session.world.projects.get(view.project.key):
            await session.results_of(project)
        session.tell(session.on_rest)
        if token:
            session.work_done_progress.end(token, types.WorkDoneProgressEnd(message=ending["message"]))
    failed = ending["event"] == "error" and not run.cancelled.is_set()
    saved = f". The model is in {Path(ending['model']).name}" if ending.get("model") else ""
    session.say(ending["message"] + saved, types.MessageType.Error if failed else types.MessageType.Info)


async def _begin(session: Session, run: Run, name: str) -> str | None:
    if session.abilities.progress:
        with suppress(JsonRpcException):
            progress, token = session.work_done_progress, str(uuid.uuid4())
            await progress.create_async(token)
            progress.tokens[token].add_done_callback(lambda _: run.cancelled.set())
            begin = types.WorkDoneProgressBegin(f"AutoML on {name}", cancellable=True, message="starting", percentage=0)
            progress.begin(token, begin)
            return token
    session.say(f"running AutoML on {name}")
    return None


async def _follow(view: View, run: Run, token: str | None) -> dict[str, Any]:
    """Pass on what the child says, and return its last word."""
    session, analysis = view.session, view.analysis
    options = [f"--allow-import={package}" for package in session.settings.allow_import]
    options += [f"--jobs={session.settings.jobs}"] if session.settings.jobs > 0 else []
    options += [f"--policy={view.project.policy}"] if view.project.policy else []
    child = await session.children.start("hamlet_core", "run", str(analysis.path), "--editor", *options)
    give_way(child)
    assert child.stdin and child.stdout and child.stderr
    texts = {str(path): text for path, text in Rules.of(analysis).texts.items()}
    stdin = child.stdin
    stdin.write(json.dumps(texts).encode() + b"\n")
    stderr, stop = asyncio.create_task(child.stderr.read()), asyncio.create_task(run.cancelled.wait())
    stop.add_done_callback(lambda _: stdin.close())
    ending = None
    try:
        async for line in child.stdout:
            event = _event(line)
            if event["event"] == "progress":
                _report(session, run, token, event)
            elif event["event"] in ("done", "error"):
                ending = event
            elif event["event"] == "warning":
                session.say(event["message"], types.MessageType.Warning)
            else:
                session.window_log_message(types.LogMessageParams(types.MessageType.Info, event["message"]))
    finally:
        stop.cancel()
    status = await child.wait()
    reason = "the run was cancelled" if run.cancelled.is_set() else last_words(await stderr, status)
    return ending or {"event": "error", "message": reason}


def _event(line: bytes) -> dict[str, Any]:
    """A line that is no event was printed by an estimator."""
    with suppress(ValueError):
        if isinstance(event := json.loads(line), dict) and "event" in event:
            return event
    return {"event": "note", "message": line.decode(errors="replace").rstrip()}


def _report(session: Session, run: Run, token: str | None, event: dict[str, Any]) -> None:
    if token:
        message = "stopping" if run.cancelled.is_set() else event["message"]
        report = types.WorkDoneProgressReport(message=message, percentage=round(100 * event["fraction"]))
        session.work_done_progress.report(token, report)
    if event["best"] != run.best:
        run.best = event["best"]
        session.tell(session.on_rest)
