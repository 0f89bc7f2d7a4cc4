"""Pulumi's thousands of events, as one line for each phase."""

import re
from collections import Counter, defaultdict

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column

from olympiad.deploy.engine.changes import Changes, phase_of
from olympiad.deploy.engine.workspace import EngineEvent
from olympiad.prose import listed

_NARRATED = ("Hosts", "Storage", "Image", "Ready")
"""The phases in which our own scripts and components say how it goes."""


class Watcher:
    """The display of a run's progress.

    On a terminal the lines are redrawn. Elsewhere, only news is printed.
    """

    def __init__(self, console: Console, *, quiet: bool = False) -> None:
        self.changes = Changes()
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self._console, self._quiet = console, quiet
        self._running: dict[str, dict[str, None]] = defaultdict(dict)
        self._done: Counter[str] = Counter()
        self._lines: dict[str, TaskID] = {}
        news = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self.display = Progress(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            TextColumn("{task.fields[news]}", markup=False, table_column=news),
            console=console,
            disable=not console.is_terminal,
            expand=True,
            transient=True,
        )
        self._show("Pulumi", "reading the event")

    @property
    def is_at_work(self) -> bool:
        return any(self._running.values())

    def __call__(self, event: EngineEvent) -> None:
        if started := event.get("resourcePreEvent"):
            step = started["metadata"]
            self.changes.note(step["op"], step["urn"], step.get("detailedDiff") or ())
            self._step(step, running=True)
        elif ended := event.get("resOutputsEvent") or event.get("resOpFailedEvent"):
            self._step(ended["metadata"], running=False)
        elif diagnostic := event.get("diagnosticEvent"):
            self._hear(diagnostic["severity"], diagnostic.get("urn", ""), diagnostic["message"])

    def _step(self, step: EngineEvent, *, running: bool) -> None:
        phase, idle = phase_of(step["urn"]), step["op"] in ("same", "refresh")
        if self._quiet or not phase or idle or step["type"].startswith("olympiad:"):
            return
        if running:
            self._running[phase][step["urn"]] = None
        else:
            self._running[phase].pop(step["urn"], None)
            self._done[phase] += 1
        names = dict.fromkeys(urn.rpartition("::")[2] for urn in self._running[phase])
        busy = f"; at work on {listed(names, most=3)}" if names else ""
        if phase not in self._lines and not self._console.is_terminal:
            self._console.print(f"{phase}: started")
        self._show(phase, f"{self._done[phase]} done{busy}")

    def _hear(self, severity: str, urn: str, coloured: str) -> None:
        message, phase = re.sub(r"<\{%.*?%\}>", "", coloured).strip(), phase_of(urn)
        if severity == "error":
            about = f"{urn.rpartition('::')[2]}: " if phase else ""
            self.errors.append(about + message)
        elif severity == "warning" and message not in self.warnings:
            self.warnings.append(message)
            self._console.print(f"Warning: {message}", style="yellow")
        elif message and phase in _NARRATED and severity != "debug" and "$kubernetes:" not in urn:
            if not self._console.is_terminal:
                self._console.print(f"{phase}: {message}")
            self._show(phase, message.rpartition("\n")[2])

    def _show(self, phase: str, news: str) -> None:
        if phase not in self._lines:
            self._lines[phase] = self.display.add_task(phase, total=None, news="")
        self.display.update(self._lines[phase], news=news)
        if len(self._lines) > 1:
            self.display.update(self._lines["Pulumi"], visible=False)
