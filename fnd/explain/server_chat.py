"""An LLM behind an OpenAI-compatible chat completions endpoint."""

import json
from typing import Annotated, Any

import httpx
import msgspec
from msgspec import Meta, Struct

from fnd.errors import FndError, UnavailableError
from fnd.explain.chat import Prompt, UnusableReplyError
from fnd.http import CallError, DeadlineError, StatusError, TooLargeError, call, checked_url
from fnd.settings import Settings

MOST_REPLY_BYTES = 1 << 18
_PROMPT_AT_FAULT = {400, 413, 422}
_ADVICE = {401: "FND_LLM_API_KEY", 403: "FND_LLM_API_KEY", 404: "FND_LLM_URL and FND_LLM_MODEL"}


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


class ServerChat:
    """Errors quote neither the address nor the server's words: either may hold the key."""

    def __init__(self, url: str, settings: Settings) -> None:
        self.model = settings.llm_model or "default"
        self.concurrency = settings.llm_concurrency
        self._url = _endpoint(url)
        self._named = {"model": settings.llm_model} if settings.llm_model else {}
        self._seconds = settings.llm_timeout_seconds
        self._headers = {"Content-Type": "application/json"}
        if settings.llm_api_key:
            self._headers["Authorization"] = f"Bearer {settings.llm_api_key}"

    def reply(self, prompt: Prompt, schema: dict[str, Any] | None = None) -> str:
        request: dict[str, Any] = {
            **self._named,
            "messages": prompt.messages(),
            "max_tokens": prompt.most_tokens,
            "temperature": 0,
            "stream": False,
        }
        if schema:
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": schema},
            }
        return _content(self._post(json.dumps(request).encode()))

    def _post(self, content: bytes) -> bytes:
        try:
            return call(
                "POST",
                self._url,
                seconds=self._seconds,
                most_bytes=MOST_REPLY_BYTES,
                headers=self._headers,
                content=content,
            )
        except StatusError as error:
            raise _status_fault(error.status) from None
        except TooLargeError:
            raise UnusableReplyError("too_long", f"the reply is over {MOST_REPLY_BYTES} bytes") from None
        except DeadlineError:
            raise UnavailableError(f"the LLM server gave no whole reply in {self._seconds:g} s") from None
        except CallError as error:
            raise UnavailableError(f"the LLM server cannot be reached ({error})") from None


def _endpoint(base: str) -> str:
    url = httpx.URL(checked_url(base, "FND_LLM_URL"))
    path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return str(url.copy_with(path=f"{path}/chat/completions"))


def _status_fault(status: int) -> FndError:
    if status in _PROMPT_AT_FAULT:
        return UnusableReplyError("refused", f"the LLM server refused the request with HTTP {status}")
    advice = f"; check {_ADVICE[status]}" if status in _ADVICE else ""
    return UnavailableError(f"the LLM server answered HTTP {status}{advice}")


def _content(body: bytes) -> str:
    try:
        choice = msgspec.json.decode(body, type=_Completion).choices[0]
    except ValueError, RecursionError:
        raise UnavailableError("the LLM server's reply is not a chat completion") from None
    if choice.finish_reason in ("length", "content_filter"):
        raise UnusableReplyError("truncated", "the reply was cut short", choice.message.content or "")
    return choice.message.content or ""
