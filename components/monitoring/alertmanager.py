"""Where alerts go. Pure."""

from collections.abc import Mapping
from typing import Any

from olympiad.config.stack import yaml_text
from olympiad.config.stack.sections.monitoring import Receivers

_TITLE = "{{ .CommonLabels.alertname }}: {{ .Status }}"
_LINES = "{{ range .Alerts }}{{ .Status }}: {{ .Annotations.summary }}\n{{ end }}"
_TEXT = _LINES + "{{ .CommonAnnotations.runbook }}"


def alertmanager_config(receivers: Receivers, secrets: Mapping[str, str]) -> str:
    ways: dict[str, dict[str, Any]] = {}
    if receivers.webhook:
        ways["webhook"] = {"url": receivers.webhook}
    if receivers.slack:
        ways["slack"] = {"api_url": secrets["slackSecret"], "channel": receivers.slack}
        ways["slack"] |= {"title": _TITLE, "text": _TEXT}
    if receivers.telegram:
        ways["telegram"] = {"bot_token": secrets["telegramSecret"], "chat_id": receivers.telegram}
        ways["telegram"] |= {"message": _TEXT, "parse_mode": ""}
    if mail := receivers.email:
        ways["email"] = {"to": ", ".join(mail.to), "from": mail.sender, "smarthost": mail.server}
        if mail.user:
            ways["email"] |= {"auth_username": mail.user, "auth_password": secrets["emailSecret"]}

    staff = {f"{way}_configs": [how | {"send_resolved": True}] for way, how in ways.items()}
    # One message for all the seats of a lost worker, and soon: a round is short.
    pace = {"group_wait": "10s", "group_interval": "30s", "repeat_interval": "30m"}
    route = {"receiver": "staff", "group_by": ["alertname"], **pace}
    return yaml_text.dump({"route": route, "receivers": [{"name": "staff", **staff}]})
