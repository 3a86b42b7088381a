"""A run's remarks and progress, on stderr."""

import sys
from typing import TYPE_CHECKING

from hamlet_core.cli.excerpt import visible
from hamlet_core.errors import HamletError
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.wording import progress_line

if TYPE_CHECKING:
    import rich.progress

_STYLES = {"note": "bold cyan", "warning": "bold yellow"}


class Display:
    """The bar is drawn only on a terminal, and is wiped when the search ends."""

    def __init__(self) -> None:
        from rich.console import Console

        self.searching = False
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar: rich.progress.Progress | None = None

    def show(self, event: Remark | Progress) -> None:
        """Print a remark, or move the bar."""
        from rich.text import Text

        if isinstance(event, Remark):
            label = (f"{event.kind}: ", _STYLES[event.kind]) if event.kind in _STYLES else ""
            self._console.print(Text.assemble(label, visible(event.message)), soft_wrap=True)
            return
        self.searching = True
        if self._console.is_interactive and sys.stderr.isatty():
            self._bar = self._bar or self._open_bar()
            self._bar.update(self._bar.task_ids[0], completed=event.fraction, description=visible(progress_line(event)))

    def close(self) -> None:
        """Take the bar away."""
        if self._bar:
            self._bar.stop()

    def failed(self, error: HamletError) -> None:
        """Say why there is no model."""
        print(f"error: {error}", file=sys.stderr)

    def _open_bar(self) -> "rich.progress.Progress":
        from rich import progress
        from rich.table import Column

        words = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        bar = progress.Progress(
            progress.BarColumn(bar_width=20),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.description}", markup=False, table_column=words),
            console=self._console,
            transient=True,
            expand=True,
            refresh_per_second=5,
            redirect_stdout=False,
        )
        bar.add_task("", total=1.0)
        bar.start()
        return bar
