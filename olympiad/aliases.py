"""The import paths and names of earlier releases, and the import hook that keeps them working.

Nothing in this package uses them. tests/released_names.txt lists all that must still be found.
"""

import sys
from collections.abc import Sequence
from functools import wraps
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from types import ModuleType
from typing import Any

ALIASES = {
    # Modules that have moved.
    "bundle.contents": "downloads.bundle",
    "bundle.download": "downloads.download",
    "check.report": "views.check",
    "check.sitting": "check.observe",
    "components.marshal.roll": "components.marshal.hall_spec",
    "contest.clock_face": "views.clock_face",
    "contest.marshal": "cluster.marshal",
    "deploy": "program.deploy",
    "doctor.login": "hosts.ssh",
    "doctor.report": "views.doctor",
    "downloads.shelf": "downloads.cache",
    "engine.aftermath": "engine.orphans",
    "engine.ledger": "engine.run_marker",
    "kube": "cluster.kube",
    "marshal.clock": "marshal.model.clock",
    "marshal.gate.terms": "marshal.gate.notifier",
    "marshal.journal": "marshal.model.journal",
    "marshal.keys": "marshal.model.keys",
    "marshal.post": "marshal.journal_queue",
    "marshal.roll": "marshal.model.hall_spec",
    "marshal.steward.errands": "marshal.steward.commands",
    "marshal.timeline": "marshal.model.timeline",
    "marshal.warden.marks": "marshal.model.marks",
    "marshal.warden.room": "marshal.model.room",
    "nodes": "cluster.nodes",
    "overview": "views.overview",
    "passes": "client.logins",
    "picture": "views.picture",
    "readiness": "cluster.readiness",
    "readiness.diagnosis": "cluster.readiness.diagnosis",
    "readiness.survey": "cluster.readiness.survey",
    "readiness.wait": "cluster.readiness.wait",
    "readiness.workers": "cluster.readiness.workers",
    "recording": "program.recording",
    "rehearsal.report": "views.rehearsal",
    "render": "program.render",
    "repair": "contest.repair",
    "repair.evacuation": "contest.repair.evacuation",
    "slips": "views.slips",
    "stack": "program.stack",
    "status": "views.status",
    "tuning": "program.tuning",
    "visit": "client.visit",
    "way_in": "cluster.connect",
    # Names that have changed or moved, each under its old module's present path.
    "check.judge:MOST_SKEW_SECONDS": "check.rows:MOST_SKEW_SECONDS",
    "check.judge:PROBES": "check.rows:PROBES",
    "check.judge:SLOW": "check.rows:SLOW",
    "check.observe:STEPS": "check.rows:STEPS",
    "check.observe:Sitting": "check.observe:Observation",
    "check.observe:sit": "check.observe:observe",
    "check.rows:Outcome": "check.verdict:Outcome",
    "check.rows:SKIPPED": "check.verdict:SKIPPED",
    "check.rows:Verdicts": "check.verdict:Verdicts",
    "cli.options:seconds_in": "config.quantities:seconds_in",
    "cluster.connect:way_in": "cluster.connect:try_find_cluster",
    "cluster.marshal:errand": "cluster.marshal:ask_steward",
    "components.marshal.hall_spec:roll_of": "components.marshal.hall_spec:hall_spec_of",
    "components.rke2.scripts:kubeconfig": "hosts.kubeconfig:kubeconfig",
    "config.gpus:GpuModel": "config.pools:GpuModel",
    "config.quantities:Bytes": "config.fields:Bytes",
    "config.quantities:Duration": "config.fields:Duration",
    "config.quantities:Millicores": "config.fields:Millicores",
    "config.roles:Terms": "config.roles:RoleSpec",
    "config.roles:terms_by_role": "config.roles:specs_by_role",
    "config.roles:terms_for": "config.roles:spec_for",
    "contest.guards:disturbance": "program.guard:disturbance",
    "doctor.judge:Patient": "doctor.judge:HostFacts",
    "downloads.cache:Shelf": "downloads.cache:DownloadCache",
    "downloads.cache:open_shelf": "downloads.cache:open_cache",
    "engine.run_marker:Ledger": "engine.run_marker:RunMarker",
    "marshal.__main__:errand": "marshal.__main__:run_command",
    "marshal.api:CONFIG_MAPS": "marshal.model.kube_objects:CONFIG_MAPS",
    "marshal.api:OWN_PODS": "marshal.model.kube_objects:OWN_PODS",
    "marshal.api:SEAT_PODS": "marshal.model.kube_objects:SEAT_PODS",
    "marshal.api:container_of": "marshal.model.kube_objects:container_of",
    "marshal.api:exit_of": "marshal.model.kube_objects:exit_of",
    "marshal.api:is_ready": "marshal.model.kube_objects:is_ready",
    "marshal.api:last_end": "marshal.model.kube_objects:last_end",
    "marshal.gate.door:COOKIE": "marshal.model.protocol:COOKIE",
    "marshal.gate.door:PREFIX": "marshal.model.protocol:PREFIX",
    "marshal.gate.notifier:Crier": "marshal.gate.notifier:SeatNotifier",
    "marshal.gate.notifier:terms_of": "marshal.gate.notifier:notice_for",
    "marshal.journal_queue:post": "marshal.journal_queue:submit_stored",
    "marshal.model.clock:Refused": "marshal.model.run:Refused",
    "marshal.model.hall_spec:Roll": "marshal.model.hall_spec:HallSpec",
    "marshal.model.journal:Journal": "marshal.steward.journal_file:Journal",
    "marshal.record:ROLL": "marshal.model.state:HALL_SPEC",
    "marshal.steward.share:camera": "marshal.steward.share:snapshotter",
    "marshal.steward.snapshots:Camera": "marshal.steward.snapshots:Snapshotter",
    "marshal.steward.snapshots:LOSSES": "marshal.model.snapshot:LOSSES",
    "marshal.steward.store:VERSION": "marshal.model.snapshot:VERSION",
    "program.stack:plain_errors": "components.base:plain_errors",
    "views.status:hall_status": "contest.status:hall_status",
    # Fields, methods and parameters that have been renamed.
    "check.judge:Judge.sittings": "observations",
    "config.capacity:Demand.terms": "spec",
    "config.plan:Seat.terms": "spec",
    "config.roles:spec_for.terms": "spec",
    "downloads.pulumi_cli:stock_pulumi.shelf": "cache",
    "marshal.model.state:State.roll": "spec",
    "marshal.steward.snapshots:Snapshotter.passing": "take",
}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package != __package__:
            return None
        if name in ALIASES:
            return ModuleSpec(fullname, _Redirect())
        if _names_in(name) and (spec := PathFinder.find_spec(fullname, path)) and spec.origin:
            spec.loader = _AddingAliases(fullname, spec.origin)
            return spec
        return None


class _Redirect(Loader):
    """Gives the module at the new path itself, so that both paths share their state."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = _find(ALIASES[module.__name__.partition(".")[2]])


class _AddingAliases(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        names = _names_in(module.__name__.partition(".")[2])

        def old_name(name: str) -> Any:
            if name not in names:
                raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
            return _find(names[name])

        vars(module)["__getattr__"] = old_name
        for path, new in names.items():
            if "." in path:
                _alias_member(module, *path.split("."), new=new)


def _names_in(module: str) -> dict[str, str]:
    here = f"{module}:"
    return {old.removeprefix(here): new for old, new in ALIASES.items() if old.startswith(here)}


def _find(target: str) -> Any:
    module, _, name = target.partition(":")
    found = import_module(f"{__package__}.{module}")
    return getattr(found, name) if name else found


def _alias_member(module: ModuleType, name: str, old: str, *, new: str) -> None:
    """A class's field or method, or a parameter of a class or function."""
    if not isinstance(owner := getattr(module, name), type):
        _alias_keyword(module, name, old, new)
    elif callable(method := getattr(owner, new, None)):
        setattr(owner, old, method)
    else:
        setattr(owner, old, property(attrgetter(new)))
        _alias_keyword(owner, "__init__", old, new)


def _alias_keyword(holder: object, name: str, old: str, new: str) -> None:
    @wraps(function := getattr(holder, name))
    def taking_both(*given: Any, **named: Any) -> Any:
        if old in named:
            named[new] = named.pop(old)
        return function(*given, **named)

    setattr(holder, name, taking_both)
