"""What the editor can do, and what its user has set."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types

from hamlet_lsp.documents import path_of

_KEYS = {
    "policy": ("policy", str),
    "status": ("status", bool),
    "jobs": ("jobs", int),
    "allowImport": ("allow_import", list),
}


class Abilities(NamedTuple):
    """The capabilities that change an answer. The default is an editor that declares none."""

    hover_markdown: bool = False
    completion_markdown: bool = False
    snippets: bool = False
    action_literals: bool = False
    disabled_actions: bool = False
    versioned_edits: bool = False
    apply_edit: bool = False
    nested_symbols: bool = False
    progress: bool = False
    show_document: bool = False
    configuration: bool = False
    refresh_lenses: bool = False
    refresh_hints: bool = False


def abilities_of(capabilities: types.ClientCapabilities) -> Abilities:
    """Read them once."""

    def get(path: str) -> Any:
        found: Any = capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found or ()

    markdown = types.MarkupKind.Markdown
    return Abilities(
        hover_markdown=markdown in get("text_document.hover.content_format"),
        completion_markdown=markdown in get("text_document.completion.completion_item.documentation_format"),
        snippets=bool(get("text_document.completion.completion_item.snippet_support")),
        action_literals=bool(get("text_document.code_action.code_action_literal_support")),
        disabled_actions=bool(get("text_document.code_action.disabled_support")),
        versioned_edits=bool(get("workspace.workspace_edit.document_changes")),
        apply_edit=bool(get("workspace.apply_edit")),
        nested_symbols=bool(get("text_document.document_symbol.hierarchical_document_symbol_support")),
        progress=bool(get("window.work_done_progress")),
        show_document=bool(get("window.show_document.support")),
        configuration=bool(get("workspace.configuration")),
        refresh_lenses=bool(get("workspace.code_lens.refresh_support")),
        refresh_hints=bool(get("workspace.inlay_hint.refresh_support")),
    )


class Settings(NamedTuple):
    """`policy` is as the user wrote it. `status` asks for `hamlet/status` notifications."""

    policy: str = ""
    status: bool = False
    jobs: int = 0
    allow_import: Sequence[str] = ()

    def updated(self, given: object) -> "Settings":
        """A setting that is absent, or of the wrong type, stays as it was."""
        if not isinstance(given, dict):
            return self
        return self._replace(
            **{field: given[key] for key, (field, kind) in _KEYS.items() if type(given.get(key)) is kind}
        )

    def policy_path(self, folders: list[Path]) -> Path | None:
        """A relative path counts from the first workspace folder."""
        if not self.policy:
            return None
        return path_of(Path(*folders[:1], os.path.expanduser(self.policy)).absolute().as_uri())
