"""`olympiad:staff`: the logins of the desk."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from olympiad.config.stack.values.fields import Name

Staff = dict[
    Name,
    Annotated[
        Literal["invigilator", "jury", "chief"], BeforeValidator(lambda role: str(role).lower())
    ],
]
