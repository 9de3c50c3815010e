"""Recognises endpoint errors that the model itself has caused, so that they are scored instead of masked."""

import json
import re

from .limits import Limits

#: The reason with which an episode is finished when its model is out of tokens, context, turns or time.
OUT_OF_BUDGET = "agent_limit"
#: The error for a context overflow before the model's first reply. That is the operator's to fix, so it isn't scored.
PROMPT_TOO_LONG = "The task's prompt and the room asked for the reply don't fit the model's context."

#: The wordings of `context_overflow` in the evaluator's src/models/http/classify.ts.
_OVERFLOW = re.compile(
    r"context[_ ](length|window)[_ ]exceeded|exceed_context_size|maximum (context|model|prompt) length"
    r"|exceed(s|ed)? (the |this |your )?(available |model's |max(imum)? )?context"
    r"|context (size|length|window) (is |was )?(exceeded|only)|longer than the (model's )?context"
    r"|(prompt|input) (is )?too long|input token count.{0,40}exceeds|input tokens exceed"
    r"|reduce the length of the (messages|prompt|input)|max_tokens must be at least 1, got -"
    r"|`inputs` tokens \+|exceeded model token limit|(string|array)_above_max_length"
    r"|context (length|window) has been exceeded",
    re.IGNORECASE,
)


def is_overflow(status: int | None, text: str) -> bool:
    """Whether an HTTP error says that the context has overflowed. llama.cpp and some proxies report that as a 500."""
    return status in (400, 413, 422, 500) and bool(_OVERFLOW.search(text))


def is_readable(arguments: object) -> bool:
    """Whether a call's arguments can be sent back to the endpoint as part of the history.

    Servers such as vLLM parse the arguments of earlier calls, and refuse the request unless each is a JSON object.
    """
    try:
        value = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and not Limits().refusal("", value)
