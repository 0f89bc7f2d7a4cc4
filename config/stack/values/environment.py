"""`seats.env` and a role's `env`: the environment variables of kernels and terminals.

Any value may be a secret, so none is ever shown.
"""

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, SecretStr, WithJsonSchema

from olympiad.config.stack.values.fields import Section

_RESERVED = re.compile(r"HOME|PATH|SEAT|SEAT_.*|JUPYTER_.*|NVIDIA_VISIBLE_DEVICES")
_LONGEST = 2**15


class Variable(Section):
    value: SecretStr = SecretStr("")
    column: str | None = None


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII):
        raise ValueError("a name may hold only letters, digits and _")
    if _RESERVED.fullmatch(text):
        raise ValueError("a seat depends on this one, so it cannot be set")
    return text


def _variable(given: object) -> Variable:
    match given:
        case {"column": str() | int() as column, **rest} if not rest and str(column).strip():
            return Variable.model_construct(column=str(column).strip())
        case {"secure": str()}:  # Only Pulumi decrypts it, and only Pulumi's program needs it.
            return Variable.model_construct()
        case str() | int() if not isinstance(given, bool):
            if "\0" in str(given) or len(str(given)) > _LONGEST:
                raise ValueError(f"must be text of at most {_LONGEST} characters")
            return Variable.model_construct(value=SecretStr(str(given)))
    raise ValueError("must be text in quotes, or {column: HEADING} for a column of the roster")


Environment = dict[
    Annotated[str, AfterValidator(_name)],
    Annotated[
        Variable,
        BeforeValidator(_variable),
        WithJsonSchema({"type": ["string", "integer", "object"]}),
    ],
]


def values_of(environment: Environment, cells: Mapping[str, str]) -> dict[str, str]:
    """The values of one seat's variables.

    `cells` has the values that come from the seat's row of the roster, by variable. A variable
    whose cell is empty is left out.
    """
    return {
        name: cells[name] if each.column else each.value.get_secret_value()
        for name, each in sorted(environment.items())
        if not each.column or cells.get(name)
    }
