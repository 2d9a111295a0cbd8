"""A client for OpenAI's chat API, which finds out what form of request its server takes."""

import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from sparring.bots.common.llm_connection import CHAT, Connection, Refusal
from sparring.core import InputError

log = logging.getLogger(__name__)

Messages = list[dict[str, Any]]

_OPTIONAL_FIELDS = "temperature", "seed", "response_format"
_TOKEN_LIMITS = "max_tokens", "max_completion_tokens"


class Answer(NamedTuple):
    """What a model wrote."""

    text: str
    thoughts: str
    """A reasoning model's thoughts, if the server gives them apart from the text."""
    cut_short: bool
    """Whether it ran out of tokens."""


class _Part(msgspec.Struct):
    type: str = "text"
    text: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _Dialect(NamedTuple):
    """The form of request that a server takes."""

    token_limit: str = _TOKEN_LIMITS[0]
    left_out: frozenset[str] = frozenset()


class ChatClient:
    """A client for one model. Every failure of a request raises SetupError."""

    def __init__(
        self, connection: Connection, model: str | None, extra: Mapping[str, Any] | None = None
    ) -> None:
        """`model` may be None if the server has only one.

        The `extra` fields replace those of every request, and a value of None removes the field.
        """
        self._connection, self._model, self._extra = connection, model, extra or {}
        self._dialect = _Dialect()
        for name in "messages", "stream":
            if self._extra.get(name, False) is not False:
                raise InputError(f"The option extra of llm cannot set '{name}'.")

    def complete(
        self, messages: Messages, schema: dict[str, Any] | None, **settings: Any
    ) -> Answer:
        """Return the model's answer. A server may ignore the schema, so check what it holds."""
        deadline = time.monotonic() + self._connection.timeout
        given = self._model or self._extra.get("model")
        self._model = given or self._connection.only_model(deadline, "model")
        request = {"model": self._model, "messages": messages, **settings}
        if schema:
            named = {"name": "actions", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        try:
            return self._send(request, self._dialect, deadline)
        except Refusal:
            if answer := self._negotiate(request, deadline):
                return answer
            raise

    def _negotiate(self, request: dict[str, Any], deadline: float) -> Answer | None:
        """Find a dialect in which a refused request succeeds, and return its answer.

        Servers have no common code for a field that they refuse. So all optional fields are left
        out, and then put back one by one. Only those that are refused again stay out.
        """
        optional = [it for it in _OPTIONAL_FIELDS if it in request and it not in self._extra]
        for token_limit in _TOKEN_LIMITS:
            dialect = _Dialect(token_limit, frozenset(optional))
            with suppress(Refusal):
                answer = self._send(request, dialect, deadline)
                break
        else:
            return None
        for name in optional:
            fuller = dialect._replace(left_out=dialect.left_out - {name})
            with suppress(Refusal):
                answer, dialect = self._send(request, fuller, deadline), fuller
        self._dialect, url = dialect, self._connection.url
        if dialect.left_out:
            names = " and ".join(sorted(dialect.left_out))
            log.warning("The server at %s refuses %s, so llm asks without.", url, names)
        return answer

    def _send(self, request: dict[str, Any], dialect: _Dialect, deadline: float) -> Answer:
        fields = {name: it for name, it in request.items() if name not in dialect.left_out}
        fields[dialect.token_limit] = fields.pop("max_tokens", None)
        fields = {name: it for name, it in {**fields, **self._extra}.items() if it is not None}
        choices = self._connection.call(CHAT, _Completion, deadline, fields).choices
        choice = choices[0] if choices else _Choice(_Message())
        message, hide = choice.message, self._connection.without_key
        text = message.content or ""
        if not isinstance(text, str):
            text = "".join(part.text or "" for part in text if part.type == "text")
        thoughts = str(message.reasoning or message.reasoning_content or "")
        return Answer(hide(text), hide(thoughts), choice.finish_reason == "length")
