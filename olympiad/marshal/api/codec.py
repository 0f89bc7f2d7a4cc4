"""Requests and replies as JSON. cattrs converts each value by the type that is declared for it."""

import json
from base64 import b64decode, b64encode
from http import HTTPStatus
from typing import Any, TypeVar, get_args, get_origin

from cattrs.preconf.json import make_converter

from olympiad.marshal.api.model.request import BaseRequest, Reply
from olympiad.marshal.clock.model.orders import TypedOrder, read_order
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.hall.model.state import State

_Asked = TypeVar("_Asked", bound=BaseRequest[Any])

_WITH_WORDS = {HTTPStatus.UNPROCESSABLE_ENTITY: Declined, HTTPStatus.PRECONDITION_FAILED: Outdated}
"""The kinds of refusal that are sent as JSON, by HTTP status. A plain `Refused` is sent as text,
with the status `CONFLICT`.
"""

_CONVERTER = make_converter(detailed_validation=False)
# cattrs would use base 85, which Python computes a hundred times more slowly.
_CONVERTER.register_unstructure_hook(bytes, lambda data: b64encode(data).decode())
_CONVERTER.register_structure_hook(bytes, lambda text, _: b64decode(text))
_CONVERTER.register_structure_hook(type(None), lambda *_: None)
_CONVERTER.register_unstructure_hook(State, lambda it: it.spec.to_data() | it.record_data())
_CONVERTER.register_structure_hook(State, lambda data, _: State.from_data(data))
_CONVERTER.register_unstructure_hook(TypedOrder, TypedOrder.stored)
_CONVERTER.register_structure_hook(
    TypedOrder, lambda it, _: (StartByHand.read if StartByHand.matches(it) else read_order)(it)
)
_STRICT = _CONVERTER.copy()
_STRICT.forbid_extra_keys = True


def encode_request(request: BaseRequest[Any]) -> bytes:
    """The request's fields as one line, after which an upload's stream follows."""
    return f"{_CONVERTER.dumps(request)}\n".encode()


def decode_request(kind: type[_Asked], line: bytes) -> _Asked:
    """A field that this release does not know is an error, since it may change the meaning."""
    return _STRICT.loads(line, kind)


def encode_reply(kind: type[BaseRequest[Reply]], reply: Reply) -> bytes:
    return json.dumps(_CONVERTER.unstructure(reply, _reply_type(kind))).encode()


def decode_reply(kind: type[BaseRequest[Reply]], data: bytes) -> Reply:
    reply: Reply = _CONVERTER.loads(data, _reply_type(kind))
    return reply


def encode_refusal(refusal: Refused) -> tuple[int, bytes]:
    if not isinstance(refusal, Declined):
        return HTTPStatus.CONFLICT, str(refusal).encode(errors="backslashreplace")
    status = next(status for status, kind in _WITH_WORDS.items() if kind is type(refusal))
    return status, json.dumps([refusal.word, str(refusal), refusal.facts]).encode()


def decode_refusal(status: int, body: str) -> Refused | None:
    """The refusal that a failure's status and body stand for, if it is one."""
    if kind := _WITH_WORDS.get(HTTPStatus(status)):
        word, why, facts = json.loads(body)
        return kind(word, why, **facts)
    return Refused(body) if status == HTTPStatus.CONFLICT else None


def _reply_type(kind: Any) -> Any:
    """The type in the brackets of the request's base, or of its parent's base."""
    bases = (base for parent in kind.__mro__ for base in vars(parent).get("__orig_bases__", ()))
    return next(get_args(base)[0] for base in bases if get_origin(base))
