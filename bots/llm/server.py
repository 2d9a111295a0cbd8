"""A server with OpenAI's chat API. No proxy or redirect is followed, so the key stays put."""

import os
import re
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection, InvalidURL
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from sparring.core.errors import InputError, SetupError

T = TypeVar("T")
Messages = list[dict[str, Any]]

KEY_VARIABLE = "SPARRING_LLM_API_KEY"
MAX_REPLY_BYTES = 1 << 20
_CHAT = "/chat/completions"


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model] | None


class _BadRequestError(SetupError):
    pass


class ChatClient:
    """Its failures are SetupErrors. Making one only checks the address."""

    def __init__(self, url: str, model: str | None, timeout: float) -> None:
        """Without `model`, it is the one that the server has."""
        if re.search("[@?]", url):
            raise InputError(
                f"The url of llm is stored with the results, so it takes no password or query."
                f" Put an API key in the variable {KEY_VARIABLE}."
            )
        self.url, self._model, self._timeout = url, model, timeout
        try:
            self._address = urlsplit(url)
            self._connection()
        except (ValueError, InvalidURL):
            raise InputError(f"The url '{url}' should be like http://127.0.0.1:8080/v1.") from None
        self._root = self._address.path.rstrip("/").removesuffix(_CHAT) or "/v1"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no API key has.")
        self._takes_schemas = True

    def complete(self, messages: Messages, schema: dict[str, Any] | None, **settings: Any) -> str:
        """The model's answer: JSON of this schema, if the server can hold it to one."""
        self._model = self._model or self._only_model()
        request = {"model": self._model, "messages": messages, **settings}
        if schema and self._takes_schemas:
            named = {"name": "actions", "strict": True, "schema": schema}
            shape = {"type": "json_schema", "json_schema": named}
            try:
                return self._chat({**request, "response_format": shape})
            except _BadRequestError:
                self._takes_schemas = False
        return self._chat(request)

    def _chat(self, request: dict[str, Any]) -> str:
        choices = self._call(_CHAT, _Completion, msgspec.json.encode(request)).choices
        return self._without_key("".join(each.message.content or "" for each in choices[:1]))

    def _only_model(self) -> str:
        names = sorted(model.id for model in self._call("/models", _Models).data or ())
        if len(names) != 1:
            choices = self._without_key(", ".join(names[:30])) or "none"
            raise SetupError(f"Choose a model with llm:model=NAME. {self.url} has: {choices}.")
        return names[0]

    def _call(self, path: str, kind: type[T], body: bytes | None = None) -> T:
        status, reply = self._exchange(path, body)
        problem = f"answered {self._root}{path} with status {status}"
        if status == HTTPStatus.OK:
            try:
                return msgspec.json.decode(reply, type=kind)
            except (msgspec.DecodeError, UnicodeError):
                problem = f"gave no OpenAI-style answer to {self._root}{path}"
        elif status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
            # Not its own words, which often quote a part of the key.
            raise self._failure(f"{problem}: put a valid API key in {KEY_VARIABLE}.")
        words = " ".join(self._without_key(reply.decode(errors="replace")).split())[:300]
        refused = status in {HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY}
        raise self._failure(f"{problem}: {words}", _BadRequestError if refused else SetupError)

    def _exchange(self, path: str, body: bytes | None) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        try:
            with closing(self._connection()) as connection:
                connection.request("POST" if body else "GET", self._root + path, body, headers)
                response = connection.getresponse()
                return response.status, response.read(MAX_REPLY_BYTES)
        except TimeoutError:
            raise self._failure(
                f"was silent for {self._timeout:g} s: raise llm's timeout, or take a smaller model."
            ) from None
        except (OSError, HTTPException, UnicodeError) as error:
            raise self._failure(
                f"cannot be reached ({error}): start it, or give its address as llm:url=URL."
            ) from None

    def _connection(self) -> HTTPConnection:
        if self._address.scheme not in {"http", "https"} or not self._address.hostname:
            raise InvalidURL
        kind = HTTPSConnection if self._address.scheme == "https" else HTTPConnection
        return kind(self._address.netloc, timeout=self._timeout)

    def _failure(self, problem: str, kind: type[SetupError] = SetupError) -> SetupError:
        return kind(self._without_key(f"The language model's server at {self.url} {problem}"))

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "***") if self._key else text
