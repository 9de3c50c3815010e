import { expect, test } from "vitest";
import type { User, UserReply } from "../../src/actors/index.js";
import { TURN_POLICY } from "../../src/benchmarks/thinkingbox/scenario.js";
import { Episode, type Step } from "../../src/episode/episode.js";
import { DEFAULT_TURN_POLICY, type EpisodeSetup, type Task, type TurnPolicy } from "../../src/scenario/index.js";
import { callStub, stubScenario } from "./stub-scenario.js";

type Action = (episode: Episode) => Promise<Step>;

const requests = (names: string[]) => names.map((name) => ({ name, arguments: {} }));
const call =
  (...names: string[]): Action =>
  (episode) =>
    episode.call(requests(names));
const callSaying =
  (text: string): Action =>
  (episode) =>
    episode.call(requests(["look"]), text);
const say =
  (text = "Well?"): Action =>
  (episode) =>
    episode.say(text);
const sayFinal: Action = (episode) => episode.say("Bye.", { final: true });
const sayWithCalls: Action = (episode) => episode.say("Bye.", { terminalCalls: requests(["look"]) });

const ANSWER: UserReply = { text: "Yes.", stop: false };
const GOODBYE: UserReply = { text: "Thanks.", stop: true };

/** Gives these replies in turn, and then the last one again. */
function user(replies: UserReply[] = [ANSWER], more: Partial<User> = {}): User {
  let next = 0;
  return { kind: "scripted", reply: () => replies[Math.min(next++, replies.length - 1)] as UserReply, ...more };
}

const STRICT: Given = { turns: TURN_POLICY, endTurnTools: new Set(["hang_up"]) };

const USER_LED: Partial<TurnPolicy> = {
  agentEnds: "never",
  userStop: "ends",
  textWithCalls: "kept",
  emptyMessage: "ends",
};
const calling = (name: string): UserReply => ({ text: "", stop: false, calls: [{ id: "u", name, arguments: {} }] });

/** The agent greets, and the user's first reply is its request. */
const greeted = (turns: Partial<TurnPolicy>, ...replies: UserReply[]): Given => ({
  turns: { ...USER_LED, ...turns },
  greeting: "Hi.",
  callAsUser: callStub,
  user: user(replies.length ? replies : undefined),
});

interface Given extends Partial<EpisodeSetup> {
  readonly maxTurns?: number;
  readonly turns?: Partial<TurnPolicy>;
}

/** What the agent gets for each action, and then the turns that the record counts. */
async function play({ maxTurns, turns, ...setup }: Given, actions: Action[]): Promise<string> {
  const scenario = stubScenario(setup, { turns: { ...DEFAULT_TURN_POLICY, ...turns } });
  const episode = await Episode.start(scenario, { ...(scenario.catalog.get("") as Task), maxTurns }, { id: "e" });
  const seen: string[] = [];
  for (const action of actions) {
    const { results, userMessage, ending } = await action(episode);
    seen.push([results && "results", userMessage, ending?.finishReason].filter(Boolean).join("+"));
  }
  await episode.finish("open");
  return `${seen.join(" ")} (${episode.record?.turns})`;
}

const asksMore = (): User => user([ANSWER], { beforeEnd: (events) => (events.length < 3 ? ANSWER : undefined) });

// biome-ignore format: a row to a line
const RULES: [rule: string, given: Given, actions: Action[], expected: string][] = [
  ["a batch is one turn", {}, [call("a", "b"), call("a")], "results results (2)"],
  ["without a user a message ends it", {}, [say()], "done (1)"],
  ["without a user the reason may be another", STRICT, [say()], "no_user_llm (1)"],
  ["the user answers a message", { user: user() }, [say(), say()], "Yes. Yes. (2)"],
  ["the mark ends it", { user: user() }, [say("Bye. <DONE>")], "done (1)"],
  ["a mark in bold ends it", { user: user() }, [say("Bye. **<DONE>**")], "done (1)"],
  ["a strict mark must be bare", { ...STRICT, user: user() }, [say("**<DONE>**"), say("<DONE>")], "Yes. done (2)"],
  ["a mark inside a message is text", { user: user() }, [say("<DONE> or not?")], "Yes. (1)"],
  ["a final reply needs no mark", { user: user() }, [sayFinal], "done (1)"],
  ["a user with a request left keeps it going", { user: asksMore() }, [sayFinal, sayFinal], "Yes. done (2)"],
  ["a request that is left is not made after the last turn", { user: asksMore(), maxTurns: 1 }, [sayFinal], "done (1)"],
  ["calls with a last message end it unrun", { user: user() }, [sayWithCalls], "end_turn_tool (1)"],
  ["an end-turn tool stops its whole batch", STRICT, [call("a", "hang_up")], "end_turn_tool (1)"],
  ["the call that reaches the limit ends it", { maxTurns: 2 }, [call("a"), call("a")], "results results+agent_limit (2)"],
  ["a late limit ends the next call, unrun", { ...STRICT, maxTurns: 1 }, [call("a"), call("a")], "results agent_limit (1)"],
  ["a late limit ends the next message", { ...STRICT, maxTurns: 1 }, [call("a"), say("<DONE>")], "results agent_limit (1)"],
  ["a message in the last turn is not answered", { user: user(), maxTurns: 1 }, [say()], "agent_limit (1)"],
  ["a mark in the last turn counts", { user: user(), maxTurns: 1 }, [say("<DONE>")], "done (1)"],
  ["text with calls is dropped", {}, [callSaying("One moment.")], "results (1)"],
  ["text with calls may be a turn of its own", STRICT, [callSaying("One moment.")], "results (2)"],
  ["a direct response is a turn", { directResponse: () => "Here." }, [call("a")], "results (2)"],
  ["the user answers only so often", { user: user(), userTurns: 1 }, [say(), say()], "Yes. user_limit (2)"],
  ["a patient user's free replies don't count", { user: user([{ ...ANSWER, free: true }, ANSWER], { patient: true }), userTurns: 0 }, [say(), say()], "Yes. user_limit (2)"],
  ["after a goodbye the agent has a last turn", { user: user([GOODBYE]) }, [say(), call("a"), say()], "Thanks. results user_done (3)"],
  ["the agent may end that last turn with the mark", { user: user([GOODBYE]) }, [say(), say("<DONE>")], "Thanks. done (2)"],
  ["a patient user may come back", { user: user([GOODBYE, ANSWER], { patient: true }) }, [say(), say()], "Thanks. Yes. (2)"],
  ["a goodbye may end the episode at once", { user: user([GOODBYE]), turns: { userStop: "ends" } }, [say()], "user_done (1)"],
  ["a user who leaves without a word ends it", { user: user([{ text: "", stop: true }]) }, [say()], "user_done (1)"],
  ["a user that fails is a system error", { user: user([], { reply: () => Promise.reject(new Error("down")) }) }, [say()], "system_error (1)"],
  ["where only the user ends it, the mark and a final reply are messages", greeted({}), [say("<DONE>"), sayFinal], "Yes. Yes. (2)"],
  ["where only the user ends it and there is none, a final reply does", { turns: USER_LED, greeting: "Hi." }, [sayFinal], "done (1)"],
  ["the user may leave at the greeting", greeted({}, GOODBYE), [say()], "user_done (0)"],
  ["a user that fails at the greeting is a failed reset", { ...greeted({}), user: user([], { reply: () => Promise.reject(new Error("down")) }) }, [say()], "reset_error (0)"],
  ["the user calls its tools before it answers", greeted({}, ANSWER, calling("a"), calling("b"), ANSWER), [say()], "Yes. (1)"],
  ["a user without tools that calls one is a system error", { user: user([calling("a")]) }, [say()], "system_error (1)"],
  ["kept text with calls is no turn and no step", greeted({ maxSteps: 4 }), [callSaying("One moment.")], "results (1)"],
  ["text with calls may be forbidden", greeted({ textWithCalls: "ends" }), [callSaying(" "), callSaying("One moment.")], "results agent_error (2)"],
  ["where text with calls is forbidden, the user's is an error", greeted({ textWithCalls: "ends" }, ANSWER, { ...calling("a"), text: "Trying." }), [say()], "user_error (1)"],
  ["even a short remark with the user's calls is an error there", greeted({ textWithCalls: "ends" }, ANSWER, { ...calling("a"), text: "Hm." }), [say()], "user_error (1)"],
  ["an empty message goes to the user", { user: user() }, [say("")], "Yes. (1)"],
  ["an empty message may be the agent's error", greeted({}), [say(" ")], "agent_error (1)"],
  ["a message that is the last step is not answered", greeted({ maxSteps: 4 }), [say(), say()], "Yes. max_steps (2)"],
  ["a batch that is the last step still runs", greeted({ maxSteps: 2 }), [call("a", "b")], "results+max_steps (1)"],
  ["the limit of steps wins over a goodbye", greeted({ maxSteps: 3 }, ANSWER, GOODBYE), [say()], "max_steps (1)"],
  ["a user that only ever calls meets the limit of steps", greeted({ maxSteps: 9 }, calling("a")), [say()], "max_steps (0)"],
  ["the errors of both sides add up", greeted({ maxErrors: 3 }, calling("broken"), ANSWER), [call("broken"), call("broken", "a")], "results results+too_many_errors (2)"],
  ["the limit of errors wins over the limit of steps", greeted({ maxErrors: 1, maxSteps: 3 }), [call("broken")], "results+too_many_errors (1)"],
  ["after the end the ending repeats", {}, [say(), call("a"), say()], "done done done (1)"],
];

test.each(RULES)("%s", async (_, given, actions, expected) => {
  expect(await play(given, actions)).toBe(expected);
});
