"""Work on a host, over SSH.

No command has a `delete`. So no change to the stack can uninstall anything, and a host that has
died can be taken out of it.
"""

from datetime import timedelta
from pathlib import Path

import pulumi
from pulumi_command import remote

from olympiad.components.base import Component
from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.hosts.keys import key_trouble, pinned_key
from olympiad.deploy.hosts.script import Script, as_root


def run_script(
    owner: Component,
    name: str,
    script: Script,
    ssh: Ssh,
    deadline: timedelta,
    *after: pulumi.Input[pulumi.Resource],
) -> remote.Command:
    """Run a script on a host.

    It runs again whenever its text or the login changes. Its standard output is secret.
    """
    secret = pulumi.ResourceOptions(additional_secret_outputs=["stdout", "stdin"])
    return remote.Command(
        name,
        connection=_connection(ssh, script.host),
        create=as_root(ssh, deadline),
        stdin=pulumi.Output.secret(script.text),
        add_previous_output_in_env=False,
        logging=remote.Logging.STDERR,
        opts=owner.child(*after).merge(secret),
    )


def upload(
    owner: Component, name: str, file: Path, ssh: Ssh, host: str, path: str
) -> remote.CopyToRemote:
    """Copy a file to a host. `path` starts at the login's home."""
    return remote.CopyToRemote(
        name,
        connection=_connection(ssh, host),
        source=pulumi.FileAsset(file),
        remote_path=path,
        triggers=[pinned_key(ssh, host, ssh.port) or ""],  # A reinstalled host has lost the file.
        opts=owner.child(),
    )


def _connection(ssh: Ssh, host: str) -> remote.ConnectionArgs:
    # Only a preview or a rendering gets this far without a key.
    key = pulumi.Output.secret(ssh.key.read_text()) if ssh.key and not key_trouble(ssh) else None
    proxy = None
    if bastion := ssh.bastion:
        proxy = remote.ProxyConnectionArgs(
            host=bastion.host,
            port=bastion.port,
            user=bastion.user or ssh.user,
            host_key=pinned_key(ssh, bastion.host, bastion.port),
            private_key=key,
            dial_error_limit=20,  # sshd turns away all but ten logins at a time.
        )
    return remote.ConnectionArgs(
        host=host,
        port=ssh.port,
        user=ssh.user,
        host_key=pinned_key(ssh, host, ssh.port),
        private_key=key,
        proxy=proxy,
        dial_error_limit=3,
        per_dial_timeout=10,
    )
