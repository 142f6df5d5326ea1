"""An LLM run in this process by transformers."""

import threading
import time
from typing import Any

from fnd.errors import UnavailableError
from fnd.explain.chat import Prompt, UnusableReplyError
from fnd.settings import Settings


class LocalChat:
    """Loads at the first prompt: torch used before a fork hangs the child."""

    concurrency = 1

    def __init__(self, model: str, settings: Settings) -> None:
        self.model = model
        self._device = settings.device
        self._threads = settings.threads
        self._seconds = settings.llm_timeout_seconds
        self._lock = threading.Lock()
        self._pipeline: Any = None

    def reply(self, prompt: Prompt, schema: dict[str, Any] | None = None) -> str:
        with self._lock:
            try:
                self._pipeline = self._pipeline or self._load()
                return self._generate(prompt)
            except (OSError, ValueError, RuntimeError, ImportError) as error:
                raise UnavailableError(
                    f"cannot run the LLM {self.model} ({type(error).__name__}): FND_LLM_MODEL must name a "
                    "chat model that fits in memory, on the Hugging Face hub or in a folder"
                ) from None

    def _load(self) -> Any:
        import torch
        from transformers import pipeline

        if self._threads:
            torch.set_num_threads(self._threads)
        return pipeline(
            "text-generation",
            self.model,
            device=None if self._device == "auto" else self._device,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )

    def _generate(self, prompt: Prompt) -> str:
        tokenizer, model = self._pipeline.tokenizer, self._pipeline.model
        inputs = tokenizer.apply_chat_template(
            prompt.messages(), add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(model.device)
        started = time.monotonic()
        output = model.generate(
            **inputs, max_new_tokens=prompt.most_tokens, do_sample=False, max_time=self._seconds
        )
        tokens = output[0, inputs["input_ids"].shape[1] :]
        if time.monotonic() - started > self._seconds:
            raise UnavailableError(f"the LLM gave no whole reply in {self._seconds:g} s")
        text = str(tokenizer.decode(tokens, skip_special_tokens=True))
        if len(tokens) >= prompt.most_tokens:
            raise UnusableReplyError("truncated", "the reply was cut short", text)
        return text
