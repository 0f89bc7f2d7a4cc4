"""`olympiad:monitoring`: Prometheus, Grafana, and where alerts go."""

from olympiad.config.stack.values.fields import Duration, Endpoint, Section, Several, Url, written


class Email(Section):
    to: Several[str]
    """Who gets the mail."""
    sender: str
    """The address that it comes from."""
    server: Endpoint
    """An SMTP server that offers STARTTLS."""
    user: str | None = None
    """The login there. Its password is `emailSecret`."""


class Receivers(Section):
    webhook: Url | None = None
    """Gets each alert as Alertmanager's JSON."""
    slack: str | None = None
    """A channel. Its incoming webhook's address is `slackSecret`."""
    telegram: int | None = None
    """A chat's id. The bot's token is `telegramSecret`."""
    email: Email | None = None


class Monitoring(Section):
    enabled: bool | None = None
    """Unset, it is on for `cluster.rke2` and off for a cluster that exists."""
    retention: Duration = written("720h")
    """How long metrics are kept, within 15 GB."""
    storage_class: str | None = None
    """On a cluster that exists, where the metrics are kept. Unset, its default. Not NFS."""
    receivers: Receivers = written({})
