"""Runs the installed simulated user, judge and test function on afterstate's models."""

import asyncio
import json

from thinkingbox.common.agent_session_base import get_last_assistant_text_message_content
from thinkingbox.common.chat_types import TestContext, Text
from thinkingbox.common.config_types import FixtureConfig
from thinkingbox.common.fixtures import build_fixtures
from thinkingbox.common.judge import Judge
from thinkingbox.common.testrunner import TestScript
from thinkingbox.common.user_simulated_answer import UserSimulator

from ..channel import Json
from ..jobs import AskModel


class RelayedModel:
    """The part of the framework's model session that its user, judge and fixtures call."""

    def __init__(self, ask: AskModel) -> None:
        self._ask = ask

    def get_completion_sync(
        self, conversation: list[Text], update_conversation: bool = False, response_schema: Json | None = None
    ) -> list[Text]:
        messages = [{"role": message.role, "text": message.content} for message in conversation]
        text = self._ask({"messages": messages, "schema": response_schema})
        return [Text(role="assistant", content=text)] if text else []

    async def get_completion(
        self, conversation: list[Text], update_conversation: bool = False, response_schema: Json | None = None
    ) -> list[Text]:
        return self.get_completion_sync(conversation, update_conversation, response_schema)


class RecordingJudge(Judge):
    """The framework's judge, which also records each question and its answer."""

    def __init__(self, ask: AskModel, judge_type: str) -> None:
        super().__init__(RelayedModel(ask), judge_type=judge_type)
        self.rubrics: list[Json] = []

    def text_yesno(self, text: str, question: str) -> bool:
        holds = bool(super().text_yesno(text, question))
        self.rubrics.append({"question": question, "holds": holds})
        return holds


def user(ask: AskModel, messages: list[Json], context: str, can_end: bool) -> Json:
    simulator = UserSimulator(RelayedModel(ask), can_end_conversation=can_end)
    reply = asyncio.run(simulator.generate(chat_history=TestContext(messages=messages).messages, user_context=context))
    return {"text": reply.content, "stop": bool(reply.metadata.get("is_done"))}


def _parse_effects(text: str) -> Json:
    """As in the Session Proxy, an answer that is not a JSON object counts as no effects."""
    try:
        effects = json.loads(text)
    except ValueError:
        return {}
    return effects if isinstance(effects, dict) else {}


def test(
    ask: AskModel, uid: str, code: str, fixtures: str, judge_type: str, effects: list[list[str]], context: Json
) -> Json:
    given = TestContext(**context, effects={server: _parse_effects(text) for server, text in effects})
    given.response = get_last_assistant_text_message_content(given.messages)
    judge = RecordingJudge(ask, judge_type)
    configs = {name: FixtureConfig(**config) for name, config in json.loads(fixtures).items()}
    result = TestScript(code, judge, fixtures=build_fixtures(configs), test_uid=uid).evaluate_sync(given)
    return {
        "passed": result.result,
        "crashed": result.is_system_error,
        "line": result.lineno,
        "source": result.line_content.strip(),
        "traceback": result.tb,
        "rubrics": judge.rubrics,
    }
