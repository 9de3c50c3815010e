// Conversations that try each of the benchmark's rules. A script says what each model replies, in order.
import type { MockReply } from "../../test/models/mock-endpoint.js";
import { asText, type Call, callAskedIn, type Recording } from "./original.js";

export interface Script {
  /** What the script tests, for the report. */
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

const NUMBERS = "[2,2.0,2e0,2.50,-0,-0.0,1E21,1000000000000000000000,9007199254740993,1e-7,0.10000000000000001]";
const UNKNOWN = { name: "no_such_tool", arguments: `{"città":"Forlì 🙂","at":{"depth":${NUMBERS}}}` };
const STOP = "Thanks. ###STOP###";
const times = <Item>(count: number, item: Item): Item[] => Array.from({ length: count }, () => item);

/** The golden actions of both sides, with text beside every call. */
function goldenScript({ plays }: Recording, variant: "golden" | "retyped" = "golden"): Script {
  const agent: MockReply[] = [];
  const user: MockReply[] = ["I need some help."];
  for (const step of plays[variant].steps) {
    const asked = "say" in step && callAskedIn(step.say);
    if (asked) {
      agent.push("Please try it yourself.");
      user.push({ text: "Trying. ###STOP###", calls: [asked] }, "I did.");
    } else agent.push("say" in step ? `${step.say} <DONE>` : { text: "One moment.", calls: [asText(step)] });
  }
  const shows = variant === "golden" ? "the golden actions" : "the golden actions with 2 for 2.0 and 2.0 for 2";
  return { shows, ends: "user_stop", agent, user: [...user, STOP] };
}

/** For two tasks: the first with its numbers as it writes them, and the second with them in their other type. */
export const numberScripts = (recordings: readonly Recording[]): Script[] =>
  recordings.map((recording, at) => goldenScript(recording, at === 0 ? "golden" : "retyped"));

/** A call that no domain refuses: the first tool without required arguments, or else a transfer to a human. */
function harmlessCall(tools: Recording["agent"]["tools"]): Call {
  const functions = tools.map((tool) => tool.function as { name: string; parameters: { required?: string[] } });
  const bare = functions.find(({ parameters }) => !parameters.required);
  if (bare) return { name: bare.name, arguments: {} };
  return { name: "transfer_to_human_agents", arguments: { summary: "A test." } };
}

/** One script for each task. `steps` must be even. */
export function scriptsFor(recordings: readonly Recording[], { steps, errors }: Limits): Script[] {
  const [first, second, sample] = recordings as [Recording, Recording, Recording];
  const read = harmlessCall(sample.agent.tools);
  const userRead = harmlessCall(sample.user.tools);
  const chat = (count: number): MockReply[] => times(count, "And then?");
  return [
    goldenScript(first),
    goldenScript(second),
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
