// Plays the reference solution over a real server, with a polite remark before each of its steps.
import { expect } from "vitest";
import { Episode, playSolution } from "../../src/episode/index.js";
import { ConversationClient, ToolClient } from "../../src/index.js";
import type { Scenario, Task } from "../../src/scenario/index.js";
import { type JsonObject, Random } from "../../src/world/index.js";

export const REMARKS = [
  "Thanks for reaching out! I'm checking our policy now.",
  "Of course, I'd be glad to help with that.",
  "One moment, please, while I look into this.",
  "Thank you for your patience.",
  "Got it, thanks! Bear with me a second.",
  "I'm sorry for the trouble. Let me see what I can do.",
  "Sure thing. I'm pulling up the details.",
  "Great, that helps a lot.",
  "I understand, and I appreciate you letting us know.",
  "Almost there, just a few more things to check on my side.",
  "No problem at all. I'm on it.",
  "Perfect, thank you. Working on that now.",
  "Happy to help! This will only take a minute.",
  "Okay, I can see the information I needed.",
];

const ITALIAN_REMARKS = [
  "Grazie per averci contattato! Controllo subito.",
  "Certo, la aiuto volentieri.",
  "Un attimo, per favore, sto verificando.",
  "Grazie per la pazienza.",
  "Perfetto, ci penso io.",
];

/** The agent's side of an episode, in either dialect. Each method returns the user's answer, or the result. */
interface DialectClient {
  reset(uid: string): Promise<unknown>;
  call(name: string, args: JsonObject): Promise<{ text: string; failed: boolean; ending: string | undefined }>;
  say(text: string, last: boolean): Promise<{ text: string; ending: string | undefined }>;
  close(): Promise<void>;
}

function conversationClient(base: string): DialectClient {
  const client = new ConversationClient(base);
  const endingOf = ({ observation: seen }) => seen.reward_type && `${seen.reward_type} (${seen.finish_reason})`;
  return {
    reset: (test_uid) => client.reset({ test_uid, messages: false }),
    async call(name, args) {
      const step = await client.step({ type: "call_tool", tool_name: name, arguments: args });
      return { text: step.observation.tool_result, failed: !!step.observation.tool_error, ending: endingOf(step) };
    },
    async say(text, last) {
      const step = await client.say(last ? `${text} <DONE>` : text);
      return { text: step.observation.user_message, ending: endingOf(step) };
    },
    close: () => client.close(),
  };
}

function toolClient(base: string): DialectClient {
  const client = new ToolClient(`${base}/tools`);
  const call: DialectClient["call"] = async (name, args) => {
    const { observation, done } = await client.callTool(name, args);
    const { reward_type, finish_reason } = observation.metadata;
    const ending = done ? `${reward_type} (${finish_reason})` : undefined;
    return { text: observation.result.data, failed: !!observation.error, ending };
  };
  return {
    reset: (test_uid) => client.reset({ test_uid }),
    call,
    say: (text, last) => call(last ? "finish_task" : "send_message", { text }),
    close: () => client.close(),
  };
}

const CLIENTS = { conversation: conversationClient, tool: toolClient };

/** Returns the calls and messages of the solver when it plays the task with no remarks. */
async function stepsOf(scenario: Scenario, task: Task) {
  const episode = await Episode.start(scenario, task, { id: "plain" });
  await playSolution(episode, task);
  expect(episode.ending?.verdict, task.uid).toBe("pass");
  return episode.transcript.flatMap((entry) => {
    if (entry.role === "calls") return entry.calls;
    return entry.role === "assistant" ? [entry.text] : [];
  });
}

/** Plays the tasks politely, and returns those that don't pass, each with its ending. */
export async function impoliteEndings(scenario: Scenario, uids: readonly string[], url: string): Promise<string[]> {
  const clients = Object.entries(CLIENTS).map(
    ([dialect, open]) => [dialect, open(`${url}/scenarios/${scenario.name}`)] as const,
  );
  const failures: string[] = [];
  try {
    for (const uid of uids) {
      const task = scenario.catalog.get(uid);
      const steps = await stepsOf(scenario, task);
      for (const [dialect, client] of clients) {
        const random = new Random(`${uid}/${dialect}`);
        const remarks = task.user?.language === "it" ? ITALIAN_REMARKS : REMARKS;
        await client.reset(uid);
        let ending: string | undefined;
        for (const [index, step] of steps.entries()) {
          // In a task without a user, any message would end the episode.
          if (task.user) ending ??= (await client.say(random.pick(remarks), false)).ending;
          const last = index === steps.length - 1;
          ending ??= (
            await (typeof step === "string" ? client.say(step, last) : client.call(step.name, step.arguments))
          ).ending;
        }
        if (!ending?.startsWith("pass")) failures.push(`${uid} in the ${dialect} dialect: ${ending ?? "not over"}`);
      }
    }
  } finally {
    await Promise.all(clients.map(([, client]) => client.close()));
  }
  return failures;
}
