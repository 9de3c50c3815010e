"""The models of a server's replies. Unknown keys are dropped, so that a newer server may add some."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, Field

ToolFailure = Literal["tool_not_found", "invalid_args", "execution_error"]
ObservationT = TypeVar("ObservationT", bound=BaseModel)


class Result(BaseModel, Generic[ObservationT]):
    observation: ObservationT
    #: None on reset and after an infrastructure failure, and otherwise 0 until the episode is done.
    reward: float | None
    done: bool

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles through a function, because pickle can't look up a class such as `Result[Opening]` by name."""
        return _result, (self.observation, self.reward, self.done)


def _result(observation: BaseModel, reward: float | None, done: bool) -> BaseModel:
    kind: Any = Result.__class_getitem__(type(observation))
    result: BaseModel = kind(observation=observation, reward=reward, done=done)
    return result


class Tool(BaseModel):
    name: str
    description: str
    input_schema: dict[str, Any]


class State(BaseModel):
    episode_id: str | None
    step_count: int
    task_uid: str | None
    status: Literal["idle", "active", "finalizing", "done", "closed", "error"]
    system_error: bool
    #: Set once the episode has a pass or a fail.
    reward: float | None = None
    #: These two are set while the episode is active. Without a user, the agent's first message ends it.
    turns_left: int | None = None
    has_user: bool | None = None


class Opening(BaseModel):
    """The tool dialect's first observation."""

    task: str
    instructions: str
    tools: list[Tool] = Field([], validation_alias=AliasChoices("available_tools", "tools"))
    metadata: dict[str, Any] = {}


class ToolData(BaseModel):
    data: str


class ToolError(BaseModel):
    error_type: ToolFailure
    message: str


class ToolObservation(BaseModel):
    """The tool dialect's answer to a call."""

    tool_name: str
    result: ToolData
    error: ToolError | None = None
    metadata: dict[str, Any] = {}

    @property
    def text(self) -> str:
        """What the model should read, whether the call worked or not."""
        return self.result.data


class BatchResult(BaseModel):
    name: str
    call_id: str
    content: str
    tool_error: ToolFailure | None = None
    direct_response: str | None = None


class Summary(BaseModel):
    passed: bool
    graded: bool
    is_system_error: bool
    infrastructure_stage: str | None = None


class ConversationObservation(BaseModel):
    """Any observation of the conversation dialect. `kind` says which fields are set."""

    kind: Literal["reset", "tools", "tool", "tool_batch", "user", "terminal", "error"]
    task_uid: str | None = None
    steps_taken: int
    system_error: bool
    messages: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] = {}
    task: str | None = None
    system_instructions: str | None = None
    bot_instructions: str | None = None
    tools: list[Tool] | None = None
    tool_name: str | None = None
    call_id: str | None = None
    tool_result: str | None = None
    tool_error: ToolFailure | None = None
    direct_response: str | None = None
    tool_results: list[BatchResult] | None = None
    response: str | None = None
    user_message: str | None = None
    finish_reason: str | None = None
    reward_type: Literal["pass", "fail", "system_error"] | None = None
    test_summary: Summary | None = None
    error: str | None = None
