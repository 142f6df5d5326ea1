"""What fnd asks of an LLM, wherever it runs."""

from typing import Any, NamedTuple, Protocol

from fnd.errors import FndError
from fnd.settings import Settings


class Prompt(NamedTuple):
    """`data` may hold a post's words; `instructions` never does."""

    instructions: str
    data: str
    most_tokens: int

    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": self.data}]


class UnusableReplyError(FndError):
    """The LLM works, but has no usable reply to this prompt. `partial` is a reply that was cut short."""

    def __init__(self, reason: str, message: str, partial: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.partial = partial


class Chat(Protocol):
    model: str
    concurrency: int

    def reply(self, prompt: Prompt, schema: dict[str, Any] | None = None) -> str:
        """Raises UnavailableError or UnusableReplyError. `schema` asks for JSON, which callers must check."""


NO_LLM = (
    "no LLM is set: give FND_LLM_URL and FND_LLM_MODEL for an OpenAI-compatible server, "
    "or FND_LLM_MODEL alone for a local transformers model"
)


def load_chat(settings: Settings) -> Chat | None:
    if settings.llm_url:
        from fnd.explain.server_chat import ServerChat

        return ServerChat(settings.llm_url, settings)
    if settings.llm_model:
        from fnd.explain.local_chat import LocalChat

        return LocalChat(settings.llm_model, settings)
    return None
