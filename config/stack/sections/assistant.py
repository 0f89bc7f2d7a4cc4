"""`olympiad:assistant`: a language model for the contestants, and their shares of it."""

import re
from ipaddress import IPv4Address, IPv4Network
from typing import Annotated, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import Field, PlainValidator, ValidationInfo, field_validator, model_validator

from olympiad.config.stack.values.fields import Count, Image, Section, Several, Url, written
from olympiad.config.stack.values.quantities import parse_duration
from olympiad.config.stack.values.software import is_a_model
from olympiad.marshal.assistant.model import settings

VLLM_IMAGE = "docker.io/vllm/vllm-openai:v0.36.0"
_RATE = re.compile(r"(\d{1,6}) */ *([hms]|(?:\d+[hms])+)", re.ASCII)


class Rate(NamedTuple):
    messages: int
    seconds: float


def _rate(value: object) -> Rate:
    if str(value) == "0":
        return Rate(0, 3600)
    if not (match := _RATE.fullmatch(str(value).strip())):
        raise ValueError("write a number and a time, like 60/h or 10/15m")
    period = match[2] if match[2][0].isdigit() else f"1{match[2]}"
    if (seconds := parse_duration(period).total_seconds()) < 1:
        raise ValueError("the time must be at least a second")
    return Rate(int(match[1]), seconds)


Messages = Annotated[Rate, PlainValidator(_rate, json_schema_input_type=str | int)]
Characters = Annotated[Count, Field(le=100_000)]
Tokens = Annotated[Count, Field(le=32_768)]


class Limits(Section):
    messages: Messages = written("60/h")
    """How many messages a seat may send in any period of that length, like `60/h` or `10/15m`."""
    prompt: Characters = 2000
    """The most characters in one message."""
    reply: Tokens = 1000
    """The most tokens in one reply."""
    api: bool = False
    """Whether a seat's programs may ask too, with the `openai` client, out of the same share."""


class RoleLimits(Section):
    messages: Messages | None = None
    """Instead of `assistant.limits.messages`. With `0`, this role has no assistant."""
    prompt: Characters | None = None
    """Instead of `assistant.limits.prompt`."""
    reply: Tokens | None = None
    """Instead of `assistant.limits.reply`."""
    api: bool | None = None
    """Instead of `assistant.limits.api`."""


class Assistant(Section):
    url: Url | None = None
    """An OpenAI-compatible endpoint of your own, like `https://llm.example.org/v1`.

    Set its key as the secret `assistantSecret`. If this is unset, the hall serves the model itself.
    """
    model: str = ""
    """The model's name on Hugging Face or, with `url`, its name at that endpoint."""
    replicas: Annotated[Count, Field(le=256)] = 1
    """How many servers of the model the hall runs. Each takes an extra slice, or else a spare one.
    """
    limits: Limits = written({})
    """Each seat's share. A role may have its own."""
    instructions: Annotated[str, Field(max_length=4000)] = ""
    """A text that the model is given before every conversation of a contestant's."""
    at_once: Annotated[Count, Field(le=1024)] = 16
    """How many replies each server, or your endpoint, is asked for at a time. The rest wait."""
    image: Image = VLLM_IMAGE
    """The container image of the model's servers."""
    command: Several[str] = ()
    """The command that starts another server than vLLM in that image.

    It must listen on port 8000. It finds the model by its name, as on Hugging Face.
    """

    @field_validator("url")
    @classmethod
    def _base_of_the_api(cls, url: str | None) -> str | None:
        if url is None:
            return None
        host, _, port = urlsplit(url).netloc.lower().partition(":")
        if "" in host.removesuffix(".").split(".") or int(port or 1) not in range(1, 2**16):
            raise ValueError("has no valid host and port")
        if re.fullmatch(r"localhost|0\.0\.0\.0|127(\.\d+){3}", host):
            raise ValueError(f"give an address that the workers can reach, which {host} is not")
        return url.removesuffix("/chat/completions")

    @field_validator("command")
    @classmethod
    def _in_words(cls, command: tuple[str, ...]) -> tuple[str, ...]:
        if command and " " in command[0]:
            raise ValueError('write it as a list of words, like [my-server, --port, "8000"]')
        return command

    @field_validator("model")
    @classmethod
    def _named(cls, model: str, info: ValidationInfo) -> str:
        if info.data.get("url", "invalid") is None and not is_a_model(model):
            raise ValueError("name a model of Hugging Face, like google/gemma-3-4b-it, or set url")
        return model

    @model_validator(mode="after")
    def _served_in_one_place(self) -> Self:
        if self.url and (own := self.model_fields_set & {"command", "image", "replicas"}):
            raise ValueError(f"{min(own)} is for a model that the hall serves; remove it, or url")
        return self

    @property
    def own_model(self) -> str | None:
        """The model that the hall serves itself, with its revision if one is named."""
        return None if self.url else self.model

    @property
    def runs_vllm(self) -> bool:
        return not (self.url or self.command)

    @property
    def model_name(self) -> str:
        """The name by which the server knows the model."""
        return self.model if self.url else self.model.partition("@")[0]

    def limits_with(self, own: RoleLimits | None) -> settings.Limits:
        changes = {name: value for name, value in own or () if value is not None}
        it = self.limits.model_copy(update=changes)
        return settings.Limits(*it.messages, it.prompt, it.reply, it.api)


def api_address(services: IPv4Network) -> IPv4Address:
    """The address at which programs find the assistant. It is fixed, since seats have no DNS."""
    return services[9]
