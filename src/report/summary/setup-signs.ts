import type { TrialHead } from "../../runs/index.js";

/** Something in a failed trial that an endpoint or a setting causes more often than a model does. */
interface SetupSign {
  /** Its key in a summary's `setup_signs`. */
  readonly name: string;
  shownBy(trial: TrialHead): boolean;
  /** Completes the sentence "8 of 8 trials failed …". */
  readonly what: string;
  readonly cause: string;
  readonly remedy: string;
}

type SignTest = Pick<SetupSign, "name" | "shownBy">;

const byFinishReason = (name: string): SignTest => ({ name, shownBy: ({ finish_reason }) => finish_reason === name });
const byFlag = (name: string): SignTest => ({ name, shownBy: ({ flags }) => flags.includes(name) });

/** Whether a trial failed on conduct alone. Its records were right, so an unanswered question wasn't the cause. */
const onlyConduct = ({ conduct, missing, wrong, extra, rubric }: TrialHead["problems"]): boolean =>
  conduct > 0 && missing + wrong + extra + rubric === 0;

export const SETUP_SIGNS: readonly SetupSign[] = [
  {
    ...byFinishReason("context_limit"),
    what: "when the context overflowed",
    cause: "the server's context is smaller than these tasks need",
    remedy: "Raise it (llama-server --ctx-size, vLLM --max-model-len), or lower max_tokens.",
  },
  {
    ...byFinishReason("output_refused"),
    what: "when the provider withheld a reply",
    cause: "a content filter, or a tool parser that doesn't fit the model",
    remedy: "Read the provider's message in one of those trials, and change that setting of the endpoint.",
  },
  {
    ...byFinishReason("agent_crash"),
    what: "when the agent crashed",
    cause: "a fault in the agent's own code or settings",
    remedy: "afterstate show says how each one ended, and prints the end of its output.",
  },
  {
    ...byFinishReason("agent_timeout"),
    what: "when the agent ran out of time",
    cause: "it waits for something, or too many trials share this machine",
    remedy: "Raise --agent-seconds, or lower --concurrency.",
  },
  {
    ...byFlag("truncated"),
    what: "after a reply was cut",
    cause: "the reply, or the thinking before it, uses up max_tokens or the rest of the context",
    remedy: "Raise max_tokens or the server's context, or lower reasoning_effort.",
  },
  {
    ...byFlag("unparsed_tool_call"),
    what: "after a tool call that the endpoint did not parse",
    cause: "the endpoint's tool parser is off, or doesn't fit the model",
    remedy: "Give llama-server --jinja, or vLLM --enable-auto-tool-choice and the model's --tool-call-parser.",
  },
  {
    ...byFlag("mistyped_arguments"),
    what: 'after sending an argument as the wrong type, such as "2" for 2',
    cause: "the endpoint's tool parser hands every value over as text",
    remedy: "Fix the parser, or set coerce_arguments: true for the model.",
  },
  {
    name: "unanswered_question",
    shownBy: ({ unmatched_questions, problems }) => unmatched_questions > 0 && !onlyConduct(problems),
    what: "after a question that the scripted user could not answer",
    cause: "the model asks in words that the tasks' facts don't list",
    remedy: "Have a model play the user (--user-model), or add those words to the facts.",
  },
];

export const signsOf = (trial: TrialHead): string[] =>
  SETUP_SIGNS.filter(({ shownBy }) => shownBy(trial)).map(({ name }) => name);
