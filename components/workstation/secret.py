"""What is in a seat's Secret: its token, its environment and its Git identity."""

import json

from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.assistant import api_address
from olympiad.marshal.assistant.model.settings import API_PORT


def secret_files(event: Event, seat: Seat, keyring: Keyring) -> dict[str, str]:
    identity = f"[user]\nname = {seat.id}\nemail = {seat.id}@{event.about.domain}\n"
    return {
        "token": keyring.logins.token(seat.home),
        "environment": _environment(event, seat, keyring),
        "gitconfig": f"{identity}[include]\npath = /etc/gitconfig\n",
    }


def environment_revision(event: Event, seat: Seat, keyring: Keyring) -> str:
    """A short keyed hash that changes with the seat's variables, and reveals none of them."""
    return keyring.key("environment", _environment(event, seat, keyring))[:8]


def openai_variables(event: Event, keyring: Keyring, home: str) -> dict[str, str]:
    """The variables by which the `openai` client finds the assistant."""
    return {
        "OPENAI_BASE_URL": f"http://{api_address(event.network.services)}:{API_PORT}/v1",
        "OPENAI_API_KEY": keyring.logins.assistant_key(home),
    }


def _environment(event: Event, seat: Seat, keyring: Keyring) -> str:
    has_the_api = (limits := event.assistant_limits(seat.role)) and limits.api
    own = openai_variables(event, keyring, seat.home) if has_the_api else {}
    return json.dumps(own | seat.environment)
