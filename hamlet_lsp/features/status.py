"""Telling the editor that what it shows is out of date, and `hamlet/status` for those that ask for it."""

from typing import Any

from hamlet_lsp.session import Session

STATUS = "hamlet/status"


class Herald:
    """Speaks once typing pauses, and only of documents for which something has changed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._told: dict[str, tuple[Any, ...]] = {}

    def __call__(self) -> None:
        session, world = self._session, self._session.world
        told, self._told = self._told, {}
        lenses = hints = False
        for uri, key in world.roots.items():
            analysis, results, run = world.projects[key].analysis, session.results.get(key), session.runs.get(key)
            stored = results.best() if results else None
            scores = [score for score in (stored and stored.score, run and run.best) if isinstance(score, float)]
            status = {
                "uri": uri,
                **analysis.space.counts()._asdict(),
                "running": bool(run),
                "best": max(scores, default=None),
            }
            version = world.texts.documents[uri].version
            now = self._told[uri] = version, analysis, results and results.stamp, status
            if now == (before := told.get(uri)):
                continue
            lenses = True
            # After an edit an editor asks for hints by itself, but they may have come before the table's facts.
            hints |= not before or (
                analysis is not before[1] and (version == before[0] or analysis.profile != before[1].profile)
            )
            if session.settings.status:
                session.protocol.notify_plainly(STATUS, status)
        if lenses and session.abilities.refresh_lenses:
            session.workspace_code_lens_refresh(None)
        if hints and session.abilities.refresh_hints:
            session.workspace_inlay_hint_refresh(None)
