"""What is in a seat's Secret: its token, its environment and its Git identity."""

import json

from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event


def secret_files(event: Event, seat: Seat, keyring: Keyring) -> dict[str, str]:
    identity = f"[user]\nname = {seat.id}\nemail = {seat.id}@{event.about.domain}\n"
    return {
        "token": keyring.logins.token(seat.home),
        "environment": json.dumps(seat.environment),
        "gitconfig": f"{identity}[include]\npath = /etc/gitconfig\n",
    }


def environment_revision(seat: Seat, keyring: Keyring) -> str:
    """A short keyed hash that changes with the seat's variables, and reveals none of them."""
    return keyring.key("environment", json.dumps(seat.environment))[:8]
