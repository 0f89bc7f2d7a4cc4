"""The settings that are encrypted in the stack file. They are never put into a model."""

from olympiad.config.stack.event import Event

SECRETS = {
    "secret": "All passwords and keys derive from this. It must have at least 16 characters.",
    "assistantSecret": "The key of `assistant.url`. If that endpoint needs none, set any text.",
    "dnsSecret": "The DNS provider's token or key, for `tls.acme`.",
    "emailSecret": "The password of `monitoring.receivers.email.user`.",
    "registrySecret": "The password or token of `sources.registryUser`.",
    "slackSecret": "The incoming webhook's address, for `monitoring.receivers.slack`.",
    "telegramSecret": "The bot's token, for `monitoring.receivers.telegram`.",
}


def third_party_secrets(event: Event) -> list[str]:
    """The names of the secrets that this event needs, besides `secret`."""
    receivers = event.monitoring.receivers
    needed = {
        "assistantSecret": event.assistant and event.assistant.url,
        "dnsSecret": event.tls.acme,
        "emailSecret": event.monitored and receivers.email and receivers.email.user,
        "registrySecret": event.sources.registry_user,
        "slackSecret": event.monitored and receivers.slack,
        "telegramSecret": event.monitored and receivers.telegram,
    }
    return [name for name, user in needed.items() if user]
