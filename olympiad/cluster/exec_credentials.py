"""Logging in by a kubeconfig's `exec`, as kubectl does. lightkube supports it only in part."""

import base64
import json
import os
import subprocess
import time
from datetime import datetime
from math import inf

from lightkube.config.kubeconfig import SingleConfig
from lightkube.config.models import User, UserExec

from olympiad.errors import OlympiadError
from olympiad.prose import printable

_MARGIN_SECONDS = 30
_known: dict[str, tuple[User, float]] = {}


def with_credentials(config: SingleConfig) -> SingleConfig:
    """The config with the credentials that its `exec` command gives. The command runs again only
    when those expire.
    """
    if not (config.user and (plugin := config.user.exec)):
        return config
    if (key := repr((plugin, config.fname))) not in _known or time.time() > _known[key][1]:
        _known[key] = _ask(plugin, config)
    return config._replace(user=_known[key][0])


def _ask(plugin: UserExec, config: SingleConfig) -> tuple[User, float]:
    cluster = {"server": config.cluster.server}
    cluster |= {"certificate-authority-data": config.cluster.certificate_auth_data or ""}
    spec = {"interactive": os.isatty(0), "cluster": cluster}
    about = json.dumps({"apiVersion": plugin.apiVersion, "kind": "ExecCredential", "spec": spec})
    variables = {each.name: each.value for each in plugin.env or ()} | {
        "KUBERNETES_EXEC_INFO": about
    }
    is_beside = "/" in plugin.command and config.fname
    program = config.abs_file(plugin.command) if is_beside else plugin.command
    failed = f"cluster.kubeconfig: its login command, {plugin.command},"
    try:
        command, environment = [program, *(plugin.args or ())], os.environ | variables
        said = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
        status = json.loads(said)["status"]
        user = User(token=status.get("token"))
        if not user.token or "clientCertificateData" in status:
            user.client_cert_data = base64.b64encode(
                status["clientCertificateData"].encode()
            ).decode()
            user.client_key_data = base64.b64encode(status["clientKeyData"].encode()).decode()
        until = status.get("expirationTimestamp")
        return user, datetime.fromisoformat(until).timestamp() - _MARGIN_SECONDS if until else inf
    except OSError as error:
        hint = printable(plugin.installHint or "")
        raise OlympiadError(f"{failed} cannot be run: {error.strerror}. {hint}".strip()) from None
    except subprocess.CalledProcessError as error:
        raise OlympiadError(f"{failed} ended with status {error.returncode}") from None
    except (AttributeError, KeyError, TypeError, ValueError):  # The cause may quote a secret.
        raise OlympiadError(f"{failed} gave neither a token nor a certificate") from None
