"""The organiser's SSH key, and the keys by which hosts are known."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from olympiad.config.stack.sections.ssh import Ssh
from olympiad.errors import BadInput, file_errors
from olympiad.prose import listed

if TYPE_CHECKING:  # It is slow to import, and a cluster that exists has no use for it.
    import asyncssh

HOST_KEY_KINDS = ["ssh-ed25519", "ecdsa-sha2-nistp256"]
"""The kinds of host key that are pinned, the best first. RSA is left out, because Pulumi would ask
for SHA-1 with it, which current servers refuse.
"""


def pinned_key(ssh: Ssh, host: str, port: int) -> str | None:
    """The host's public key in the known_hosts file."""
    import asyncssh

    try:
        known = asyncssh.import_known_hosts(ssh.known_hosts.read_text("utf-8-sig"))
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise BadInput(f"ssh.knownHosts: cannot read {ssh.known_hosts}: {error}") from None
    trusted, _, revoked, *_ = known.match(host, "", None if port == 22 else port)
    keys = {key.get_algorithm(): key for key in trusted if key not in revoked}
    best = next((keys[kind] for kind in HOST_KEY_KINDS if kind in keys), None)
    return " ".join(best.export_public_key().decode().split()[:2]) if best else None


def pin(ssh: Ssh, host: str, port: int, key: "asyncssh.SSHKey") -> None:
    name = host if port == 22 else f"[{host}]:{port}"
    with file_errors(f"cannot write to {ssh.known_hosts}"):
        before = ssh.known_hosts.read_bytes() if ssh.known_hosts.exists() else b""
        gap = "\n" if before and not before.endswith(b"\n") else ""
        with ssh.known_hosts.open("a") as file:
            file.write(f"{gap}{name} {key.export_public_key().decode()}")


def key_trouble(ssh: Ssh) -> str | None:
    """Why there is no key to log in with, if there is none."""
    import asyncssh

    agent = os.environ.get("SSH_AUTH_SOCK")
    if agent and not Path(agent).exists():  # Pulumi fails on this even when it has a key.
        return "SSH_AUTH_SOCK names an agent that is gone; unset it, or start one"
    if not ssh.key:
        return None if agent else "ssh.key is not set, and no SSH agent is running"
    try:
        asyncssh.import_private_key(ssh.key.read_text("ascii"))
    except OSError as error:
        return f"ssh.key: cannot read {ssh.key}: {error.strerror}"
    except ValueError as error:
        if "Passphrase" in str(error):
            return f"ssh.key: {ssh.key} has a passphrase; `ssh-add` it and leave this key out"
        return f"ssh.key: {ssh.key} is not a private key as OpenSSH writes them"
    return None


def obstacles(logins: Mapping[str, Ssh]) -> Iterator[str]:
    """What would keep Pulumi from logging in safely."""
    yield from {trouble for ssh in set(logins.values()) if (trouble := key_trouble(ssh))}
    ends = {(ssh, host, ssh.port) for host, ssh in logins.items()}
    ends |= {(ssh, ssh.bastion.host, ssh.bastion.port) for ssh in logins.values() if ssh.bastion}
    if unknown := sorted({host for ssh, host, port in ends if not pinned_key(ssh, host, port)}):
        yield f"no host key is pinned for {listed(unknown)}; run `olympiad doctor --trust-new`"
