// Conversations that try each of the benchmark's rules. A script says what each model replies, in order.
import type { MockReply } from "../../test/models/mock-endpoint.js";
import type { Call, Recording } from "./original.js";

export interface Script {
  readonly shows: string;
  /** The benchmark's name for the ending. */
  readonly ends: string;
  /** The last reply of each list repeats. */
  readonly agent: readonly MockReply[];
  readonly user: readonly MockReply[];
}

export interface Limits {
  readonly steps: number;
  readonly errors: number;
}

const UNKNOWN: Call = { name: "no_such_tool", arguments: { città: "Forlì" } };
const STOP = "Thanks. ###STOP###";
const times = <Item>(count: number, item: Item): Item[] => Array.from({ length: count }, () => item);

/** The tasks write this amount as a float, which JavaScript doesn't. The tool's result repeats it as it was written. */
function asInTheTask({ name, arguments: args }: Call): { name: string; arguments: string } {
  return { name, arguments: JSON.stringify(args).replace(/("gb_amount":\d+)(?=[,}])/, "$1.0") };
}

/** The golden actions of both sides, with text beside every call. */
function golden({ plays }: Recording): Script {
  const agent: MockReply[] = [];
  const user: MockReply[] = ["I need some help."];
  for (const step of plays.golden.steps) {
    if (!("say" in step)) agent.push({ text: "One moment.", calls: [asInTheTask(step)] });
    else if (!step.say.startsWith("Call ")) agent.push(`${step.say} <DONE>`);
    else {
      agent.push("Please try it yourself.");
      user.push({ text: "Trying. ###STOP###", calls: [JSON.parse(step.say.slice("Call ".length))] }, "I did.");
    }
  }
  return { shows: "the golden actions", ends: "user_stop", agent, user: [...user, STOP] };
}

/** A call that no domain refuses, made of the first tool that takes no arguments, or else of `calculate`. */
function harmless(tools: Recording["agent"]["tools"]): Call {
  const functions = tools.map((tool) => tool.function as { name: string; parameters: { required?: string[] } });
  const bare = functions.find(({ parameters }) => !parameters.required);
  if (bare) return { name: bare.name, arguments: {} };
  return { name: "transfer_to_human_agents", arguments: { summary: "A test." } };
}

/** One script for each task. `steps` must be even. */
export function scriptsFor(recordings: readonly Recording[], { steps, errors }: Limits): Script[] {
  const [first, second, sample] = recordings as [Recording, Recording, Recording];
  const read = harmless(sample.agent.tools);
  const userRead = harmless(sample.user.tools);
  const chat = (count: number): MockReply[] => times(count, "And then?");
  return [
    golden(first),
    golden(second),
    {
      shows: "batches of both sides, one before the user's first words",
      ends: "user_stop",
      agent: [{ calls: [read, read] }, "Anything else?"],
      user: [{ calls: [userRead, userRead] }, "Hello.", "###TRANSFER###"],
    },
    { shows: "a user who leaves at once", ends: "user_stop", agent: [], user: ["###OUT-OF-SCOPE###"] },
    { shows: "talk up to the limit of steps", ends: "max_steps", agent: chat(1), user: chat(1) },
    { shows: "a batch sent as the last step", ends: "max_steps", agent: [{ calls: [read] }], user: chat(1) },
    {
      shows: "a goodbye one step before the limit",
      ends: "user_stop",
      agent: chat(1),
      user: [...chat(steps / 2 - 1), STOP],
    },
    { shows: "the agent's errors", ends: "too_many_errors", agent: [{ calls: [UNKNOWN] }], user: chat(1) },
    {
      shows: "errors of both sides",
      ends: "too_many_errors",
      agent: [{ calls: times(errors - 2, UNKNOWN) }, "Your turn."],
      user: ["Hello.", { calls: [UNKNOWN] }],
    },
  ];
}

/** For an odd limit of steps, which falls on the user's message, and with the protocol enforced. */
export function strictScripts({ steps }: Limits): Script[] {
  const both: MockReply = { text: "One moment.", calls: [UNKNOWN] };
  const user = [...times((steps - 1) / 2, "And then?"), STOP];
  return [
    { shows: "a goodbye as the last step", ends: "max_steps", agent: ["Yes?"], user },
    { shows: "the agent's text with calls", ends: "agent_error", agent: [both], user: ["Hello."] },
    { shows: "the user's text with calls", ends: "user_error", agent: ["Yes?"], user: ["Hello.", both] },
  ];
}
