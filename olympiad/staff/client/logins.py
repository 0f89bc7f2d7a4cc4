"""What the staff's commands need to log in at a seat: its password, a pass, and whom to trust."""

import ssl
import sys
from dataclasses import dataclass, field

import truststore

from olympiad.config.plan.authority import derive_authority
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.errors import BadInput
from olympiad.marshal.clock.model.clock import Clock


@dataclass(frozen=True)
class Slip:
    hall: str
    seat: str
    url: str
    password: str = field(repr=False)
    staff_pass: str = field(repr=False)
    """The pass that lets the staff in before the seat's round has begun, and from any address."""


def slip_of(event: Event, seat: Seat, keyring: Keyring, clock: Clock) -> Slip:
    keys, hall = keyring.logins, event.about.url(event.login)
    password = keys.password(seat.home, clock.issue(seat.home, seat.spec.timed))
    return Slip(hall, seat.id, seat.url, password, keys.staff_pass(seat.home))


def trust_of(event: Event, keyring: Keyring) -> ssl.SSLContext:
    """What a contestant's laptop should trust."""
    if event.tls.private:
        return ssl.create_default_context(
            cadata=derive_authority(keyring, event.about.domain).certificate
        )
    if not event.tls.authority:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return ssl.create_default_context(cafile=event.tls.authority)
    except OSError:
        raise BadInput(f"tls.authority: {event.tls.authority} is not a PEM certificate") from None


def make_room_for(visits: int) -> None:
    """Raise this process's limit on open files for so many visits. On macOS the default is only
    256.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, max(soft, 256 + 10 * visits)), hard))
