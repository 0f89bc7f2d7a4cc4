"""The base of every section of the stack file, and the field types that sections share."""

import re
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationInfo,
    model_validator,
)
from pydantic.alias_generators import to_camel

from olympiad.config.stack.values.addresses import DNS_LABEL
from olympiad.config.stack.values.quantities import parse_cpu, parse_duration, parse_size

T = TypeVar("T")


class Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        coerce_numbers_to_str=True,
        defer_build=True,
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,  # They are the settings reference.
        validate_default=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_unset(cls, data: Any) -> Any:
        """Drop blank keys.

        `allow:` with its items commented out is YAML's null, which Pulumi turns into "".
        """
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, "")}


def written(value: object) -> Any:
    """Give a field a default that is written as it would be in the stack file, like `"20Gi"`.

    The default is then validated and converted like any other value.
    """
    return Field(default=value)


def lasting(least: str, most: str | None = None) -> AfterValidator:
    """Limits on a `Duration`, like `"15s"`. pydantic's own would be reported in Python's syntax."""

    def check(duration: timedelta) -> timedelta:
        if duration < parse_duration(least) or (most and duration > parse_duration(most)):
            raise ValueError(f"must be at least {least}" + (f" and at most {most}" if most else ""))
        return duration

    return AfterValidator(check)


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a whole number")
    return value


def _name(text: str) -> str:
    if len(text) > 40 or not re.fullmatch(DNS_LABEL, text):
        raise ValueError(f"'{text}' must be at most 40 lower-case letters, digits and hyphens")
    return text


def _timezone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"'{text}' is not a time zone; write it like Europe/Moscow") from None


def _image(text: str) -> str:
    if not re.fullmatch(r"([\w.-]+(:\d+)?/)?[a-z0-9._/-]+(:[\w.-]+)?(@sha256:[0-9a-f]{64})?", text):
        raise ValueError(f"'{text}' is not an image name; write it like quay.io/jupyter/NAME:TAG")
    return text


def _url(text: str) -> str:
    # The value is not repeated: it may hold a password.
    if not re.fullmatch(r"https?://[\w.-]+(:\d+)?(/[\w./%+~-]*)?", text, re.ASCII):
        raise ValueError("must be an address like https://example.org/path, with no login in it")
    return text.rstrip("/")


def _endpoint(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9.-]+:\d{1,5}", text):
        raise ValueError(f"'{text}' must be a host and a port, like 192.0.2.10:6443")
    return text


def _folder(path: PurePosixPath) -> PurePosixPath:
    if not path.is_absolute() or ".." in path.parts or len(path.parts) < 2:
        raise ValueError(f"'{path}' must be the full path of a folder, like /srv/olympiad")
    return path


def local_file(value: object, info: ValidationInfo) -> Path:
    # The value is never repeated: it may be a private key pasted in place of its path.
    if not isinstance(value, str) or "\n" in value or len(value) > 1024:
        raise ValueError("must be the path of a file, not its contents")
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    try:
        return folder / Path(value.strip()).expanduser()
    except RuntimeError:
        raise ValueError("starts with the home folder of a user who does not exist") from None


def _in_a_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


class _OneOrMore:
    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> object:
        several = handler(core)
        return {"anyOf": [several, several["items"]]}


Whole = Annotated[int, BeforeValidator(_not_a_boolean)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_boolean)]
Port = Annotated[int, Field(ge=1, le=65535), BeforeValidator(_not_a_boolean)]
Name = Annotated[str, AfterValidator(_name)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Image = Annotated[str, AfterValidator(_image)]
Url = Annotated[str, AfterValidator(_url)]
Endpoint = Annotated[str, AfterValidator(_endpoint)]
RemoteFolder = Annotated[PurePosixPath, AfterValidator(_folder)]
LocalFile = Annotated[Path, BeforeValidator(local_file)]
"""A path on the organiser's machine, relative to the stack file."""
Several = Annotated[tuple[T, ...], BeforeValidator(_in_a_list), _OneOrMore]
"""A list. If it has only one item, the stack file may leave out the brackets."""
Bytes = Annotated[int, BeforeValidator(parse_size, json_schema_input_type=str)]
"""A size, rounded down to whole mebibytes."""
Millicores = Annotated[int, BeforeValidator(parse_cpu, json_schema_input_type=float | str)]
Duration = Annotated[timedelta, BeforeValidator(parse_duration, json_schema_input_type=str)]
