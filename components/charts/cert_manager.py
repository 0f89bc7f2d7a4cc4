"""cert-manager, which issues and renews the wildcard certificate."""

from typing import Any

from olympiad.components.rke2.files import proxy_settings
from olympiad.config.stack.event import Event


def values(event: Event) -> dict[str, Any]:
    proxy = {name.lower(): value for name, value in proxy_settings(event).items()}
    return {"crds": {"enabled": True}, **proxy}
