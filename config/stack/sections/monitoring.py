"""`olympiad:monitoring`: Prometheus, Grafana, and where alerts go."""

from olympiad.config.stack.values.fields import Duration, Endpoint, Section, Several, Url, written


class Email(Section):
    to: Several[str]
    """The addresses to which alerts are mailed."""
    sender: str
    """The address from which alerts are mailed."""
    server: Endpoint
    """The `host:port` of an SMTP server that offers STARTTLS."""
    user: str | None = None
    """The user name at that server. Set its password as the secret `emailSecret`."""


class Receivers(Section):
    webhook: Url | None = None
    """A URL to which each alert is posted, as Alertmanager's JSON."""
    slack: str | None = None
    """A Slack channel for alerts.

    Set its incoming webhook's address as the secret `slackSecret`.
    """
    telegram: int | None = None
    """The id of a Telegram chat for alerts. Set the bot's token as the secret `telegramSecret`."""
    email: Email | None = None


class Monitoring(Section):
    enabled: bool | None = None
    """Whether the hall is monitored.

    By default it is with `cluster.rke2`, and is not on a cluster that already exists.
    """
    retention: Duration = written("720h")
    """How long metrics are kept. Older metrics are also dropped if they take more than 15 GB."""
    storage_class: str | None = None
    """The storage class for metrics on a cluster that already exists.

    It must not be NFS. If this is unset, the cluster's default class is used.
    """
    receivers: Receivers = written({})
