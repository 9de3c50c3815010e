import json
import traceback

from .loading import Record

Text = ToolCall = ToolDef = Record


def records(value):
    if isinstance(value, list):
        return [records(item) for item in value]
    nested = ("tool_calls", "tool_call", "tool_response")
    return Record(**{key: records(part) if key in nested else part for key, part in value.items()})


def TestContext(messages, tool_calls=(), **rest):
    return Record(messages=records(messages), tool_calls=records(list(tool_calls)), **rest)


def get_last_assistant_text_message_content(messages):
    said = [each for each in messages if getattr(each, "role", "") == "assistant" and "tag" not in each.metadata]
    return said[-1].content if said else ""


def try_pop_direct_response(call, content, template, error_message):
    try:
        return Record(content=content, metadata={"direct_response": template.format(**json.loads(content))})
    except (KeyError, ValueError):
        return Record(content=error_message, metadata={"direct_response": None})


def build_fixtures(configs):
    return configs


class Judge:
    def __init__(self, llm, judge_type):
        self.llm = llm

    def text_yesno(self, text, question):
        answers = self.llm.get_completion_sync(conversation=[Text(role="user", content=f"{text}\n{question}")])
        return any(answer.content.lower().startswith("yes") for answer in answers)


class UserSimulator:
    def __init__(self, llm, can_end_conversation):
        self.llm, self.can_end = llm, can_end_conversation

    async def generate(self, chat_history, user_context):
        prompt = "\n".join([user_context, *(each.content for each in chat_history if each.role != "system")])
        (reply,) = await self.llm.get_completion(conversation=[Text(role="user", content=prompt)])
        return Record(content=reply.content, metadata={"is_done": self.can_end and reply.content.endswith("<DONE>")})


class TestScript:
    def __init__(self, code, judge, fixtures, test_uid):
        self.code, self.judge = code, judge

    def evaluate_sync(self, context):
        try:
            exec(f"{self.code}\n__tb_test_fn(x, judge)", {"x": context, "judge": self.judge})
        except Exception as error:
            line = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<string>"
            ][-1]
            crashed = not isinstance(error, AssertionError)
            source = self.code.splitlines()[line - 1]
            return Record(
                result=False, is_system_error=crashed, lineno=line, line_content=source, tb=traceback.format_exc()
            )
        return Record(result=True, is_system_error=False, lineno=-1, line_content="", tb="")
