"""Making the `HallSpec`, which is all that the marshal is told of a plan. Pure."""

import hashlib
import json
from collections import defaultdict

from olympiad.components.marshal import code
from olympiad.components.workstation import settings
from olympiad.components.workstation.pod import (
    memory_volumes,
    pod_spec,
    resources_of,
    role_variables,
)
from olympiad.components.workstation.secret import environment_revision
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.config.stack.values.quantities import format_size
from olympiad.errors import BadInput
from olympiad.marshal.assistant.model.settings import AssistantSpec
from olympiad.marshal.hall.model.config_map_text import MOST_BYTES
from olympiad.marshal.hall.model.hall_spec import Extra, HallSpec, Keeping, Place, Sizes

THE_SHARE = "the share"
"""The name of the share's entry in `fingerprints`."""
_DETAILS_OF_A_SEAT, _DETAILS_OF_ALL = 200, 30_000
"""How many characters of the roster's details the desk is given."""


def hall_spec_data(plan: Plan, keyring: Keyring) -> dict[str, str]:
    data = hall_spec_of(plan, keyring).to_data()
    if (size := sum(map(len, data.values()))) > MOST_BYTES:
        raise BadInput(
            f"the event's seats, workers and rounds take {size / MOST_BYTES:.1f} MiB even when "
            "compressed, and the cluster has 1 MiB for them; make the event smaller"
        )
    return data


def hall_spec_of(plan: Plan, keyring: Keyring) -> HallSpec:
    event, history = plan.event, plan.event.history
    return HallSpec(
        name=event.about.name,
        domain=event.about.domain,
        port=event.about.port,
        places={seat.id: place_of(seat) for seat in plan.seats},
        rounds=tuple(each.for_the_marshal(event.about.timezone) for each in event.rounds),
        keeping=Keeping(history.every.total_seconds(), history.size, history.file_size),
        fingerprints=fingerprints(plan, keyring),
        rescue_after=event.recovery.after.total_seconds(),
        staff=event.staff,
        timezone=event.about.timezone,
        spare={pool.room.name: pool.free for pool in plan.pools},
        practice=tuple(each.name for each in event.rounds if each.practice),
        allowances=plan.allowances,
        login_from=tuple(map(str, event.network.login_from)),
        details=_details(plan),
        round_passwords=True,
        extra=_extra(plan),
        rulebook=plan.rulebook,
        spoken=plan.spoken,
        languages_digest=plan.languages_digest,
        assistant=_assistant(plan),
    )


def _assistant(plan: Plan) -> AssistantSpec | None:
    if not (assistant := plan.event.assistant):
        return None
    shares = {role: plan.event.assistant_limits(role) for role in plan.roles}
    return AssistantSpec(
        model=assistant.model_name,
        limits={role: limits for role, limits in shares.items() if limits},
        at_once=assistant.at_once,
        url=assistant.url or "",
        may_cache=not assistant.runs_vllm,
        instructions=assistant.instructions,
        without=tuple(each.name for each in plan.event.rounds if not each.assistant),
        on_extra=plan.serving_on_extra,
    )


def _extra(plan: Plan) -> dict[str, Extra]:
    roles = defaultdict[str, dict[str, Sizes]](dict)
    for (pool, role), seat in {(seat.pool, seat.role): seat for seat in plan.seats}.items():
        if small := plan.on_extra(seat):
            own, there = (role_variables(plan.event, each) for each in (seat, small))
            variables = {name: value for name, value in there.items() if value != own[name]}
            volumes = {name: format_size(size) for name, size in memory_volumes(small).values()}
            roles[pool][role] = Sizes(resources_of(seat), resources_of(small), variables, volumes)
    return {
        pool: Extra(it.count, it.stretch, it.gpu.mig or "", it.cpu, it.memory, roles[pool])
        for pool, it in plan.extra.items()
    }


def _details(plan: Plan) -> dict[str, str]:
    """What the desk shows of each seat's person. A large hall's are cut short, to fit the spec."""
    most = min(_DETAILS_OF_A_SEAT, _DETAILS_OF_ALL // len(plan.seats))
    return {
        seat.id: " · ".join(map(": ".join, seat.details.items()))[:most]
        for seat in plan.seats
        if seat.details
    }


def place_of(seat: Seat) -> Place:
    spec = seat.spec
    return Place(seat.home, spec.timed, spec.each.disk, seat.ip, seat.role, seat.pool)


def worker_name(host: str) -> str:
    """The name of a worker's fingerprint."""
    return f"the worker {host}"


def fingerprints(plan: Plan, keyring: Keyring) -> dict[str, str]:
    """A hash of each thing that a running round depends on, by a name such as "seat-07".

    A deployment disturbs a contestant if it changes or removes one of these. Adding one is safe.
    """
    event, timed = plan.event, [seat for seat in plan.seats if seat.spec.timed]
    share = (str(event.storage.root), event.storage.nfs and event.storage.nfs.host)
    common = (share, event.storage.mounter, keyring.revision, settings.REVISION)
    things: dict[str, object] = {
        seat.id: (
            pod_spec(event, seat, seat.home, {}),
            seat.url,
            seat.role,
            common,
            environment_revision(event, seat, keyring),
        )
        for seat in timed
    }
    for allowed in {*event.network.allow, *(each for seat in timed for each in seat.spec.allow)}:
        things[f"the destination {allowed.name}"] = allowed.model_dump_json(exclude={"addon"})
    for host, name in plan.workers.items():
        pool = event.pools[name]
        # An unset `extra` is left out, so the hash matches that of releases without that key.
        unset = None if pool.gpu and pool.gpu.extra else {"gpu": {"extra"}}
        hardware = pool.model_dump_json(include={"gpu", "reserve"}, exclude=unset)
        things[worker_name(host)] = name, hardware
    things["the software"] = (
        event.versions.model_dump_json(exclude={"marshal_image"}),
        event.sources.model_dump_json(include={"proxy", "no_proxy", "mirrors"}),
        event.cluster.rke2 and event.cluster.rke2.interface,
    )
    # A new image or new code replaces the gates, which every request passes, and the steward, which
    # freezes work.
    things["the marshal"] = event.versions.marshal_image, code.revision()
    things[THE_SHARE] = share
    if it := event.assistant:  # More servers, or another key, disturb nobody.
        shares = {seat.role: event.assistant_limits(seat.role) for seat in timed}
        things["the assistant"] = it.model, it.url, it.instructions, it.image, it.command, shares
    return {
        name: hashlib.sha256(json.dumps(thing, default=vars).encode()).hexdigest()[:8]
        for name, thing in things.items()
    }
