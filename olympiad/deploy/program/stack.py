"""The running stack's settings and secret, as the Pulumi engine hands them over."""

import json
import os
from contextlib import suppress
from pathlib import Path

import pulumi
from pulumi.runtime import config as engine

from olympiad.config.people.roster_plan import load_plan
from olympiad.config.plan.credentials import MIN_SECRET_LENGTH, Keyring
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack import stackfile
from olympiad.config.stack.event import Event
from olympiad.config.stack.load import PROJECT, SECRET_KEY, load_event
from olympiad.config.stack.secrets import third_party_secrets
from olympiad.errors import BadInput
from olympiad.names import NO_WAIT


def current_plan() -> Plan:
    if (file := Path(f"Pulumi.{pulumi.get_stack()}.yaml")).exists():
        # Parse the file itself too, to refuse values that Pulumi has already misread. For example,
        # it reads a draw of 0417 as the octal number 271.
        stackfile.parse(file)
    # pulumi.Config cannot list its keys, and a misspelt section must not pass unnoticed.
    texts = engine.get_config_env() | engine.CONFIG.get()
    event = load_event({key: _decoded(text) for key, text in texts.items()}, Path.cwd())
    return load_plan(event, Path.cwd(), pulumi.get_stack())


def current_keyring() -> Keyring:
    how = "openssl rand -hex 32 | pulumi config set --secret secret"
    secret = _secret(SECRET_KEY, "every password derives from it", how)
    if len(secret) < MIN_SECRET_LENGTH:
        raise BadInput(f"{SECRET_KEY} has fewer than {MIN_SECRET_LENGTH} characters: {how}")
    return Keyring(secret)


def current_secrets(event: Event) -> dict[str, str]:
    return {
        name: _secret(
            f"{PROJECT}:{name}", "the stack file needs it", f"pulumi config set --secret {name}"
        )
        for name in third_party_secrets(event)
    }


def is_to_wait() -> bool:
    return not os.environ.get(NO_WAIT)


def _secret(key: str, why: str, how: str) -> str:
    if not (secret := engine.get_config(key)):
        require_for_up(f"{key} is not set, and {why}: {how}")
        return "only for this preview"
    if not (engine.is_config_secret(key) or key in engine.get_config_secret_keys_env()):
        raise BadInput(f"{key} stands unencrypted in the stack file: {how}")
    return str(secret)


def require_for_up(lack: str) -> None:
    """Stop a deployment, but let a preview go on with a warning."""
    if not pulumi.runtime.is_dry_run():
        raise BadInput(lack)
    pulumi.warn(f"`pulumi up` will refuse: {lack}")


def _decoded(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    return text
