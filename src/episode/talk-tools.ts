// Lets an agent that can only call tools talk to the user, through two extra tools: `send_message` and `finish_task`.
import { z } from "zod";
import { holdsInfinity, invalidArguments, type ToolSpec } from "../backends/index.js";
import { parseUntrusted, schemaProblemSummary } from "../errors/index.js";
import { keepVerbatim, type ToolFailure } from "../events/index.js";
import { readArguments } from "../models/index.js";
import { usesVerbatimArguments } from "../scenario/index.js";
import { excessParts, isJsonObject } from "../world/index.js";
import type { Episode } from "./episode.js";
import type { CallRequest } from "./episode-state.js";
import type { Ending } from "./record.js";

const textSchema = z.strictObject({ text: z.string() });

function talkTool(name: string, description: string, text: string): ToolSpec {
  const properties = { text: { type: "string", description: text } };
  return {
    name,
    description,
    inputSchema: { type: "object", properties, required: ["text"], additionalProperties: false },
  };
}

const SEND_MESSAGE = talkTool(
  "send_message",
  "Send the user a message, and get the answer.",
  "What to say to the user.",
);
const FINISH_TASK = talkTool(
  "finish_task",
  "Give the user your last reply, and end the conversation.",
  "Your last reply.",
);
const TALK_TOOLS = [SEND_MESSAGE, FINISH_TASK];

/** Says nothing of the verdict, since an agent reads it. */
export const CONVERSATION_OVER_TEXT = "The conversation is over.";

const toolsWithTalk = new WeakMap<readonly ToolSpec[], readonly ToolSpec[]>();

/** Returns the scenario's tools and the two talk tools. If a name clashes, the scenario's tool is the one kept. */
export function withTalkTools(tools: readonly ToolSpec[]): readonly ToolSpec[] {
  let all = toolsWithTalk.get(tools);
  all ??= [...tools, ...TALK_TOOLS.filter(({ name }) => !tools.some((tool) => tool.name === name))];
  toolsWithTalk.set(tools, all);
  return all;
}

/** Switches an open episode to the `tool` talk mode and returns its instructions. The record then shows these. */
export function switchToToolInstructions(episode: Episode): string {
  episode.talkMode = "tool";
  return episode.prompt()[0];
}

/** Returns the prompts and tools that the agent of an open episode was given, for the record. */
export function promptGivenToAgent(
  episode: Episode,
): { prompts: readonly string[]; tools: readonly ToolSpec[] } | undefined {
  const tools = episode.opening?.tools;
  return tools && { prompts: episode.prompt(), tools: episode.talkMode === "tool" ? withTalkTools(tools) : tools };
}

export interface ToolReply {
  readonly content: string;
  readonly error?: ToolFailure | undefined;
  readonly ending?: Ending | undefined;
}

/** Takes the place of arguments that the server declined to parse, and says why. */
export class UnreadableArguments {
  constructor(readonly problem: string) {}
}

/**
 * Builds a call from whatever a client sent as its arguments. JSON text is parsed, and anything but an object is
 * refused. `verbatim` keeps `2.0` distinct from 2, both in text and in an object that has been through
 * `noteNumberTypes`.
 */
export function callFromClient(name: string, written: unknown, verbatim = false, id?: string): CallRequest {
  const refuse = (parseError: string): CallRequest => ({ id, name, arguments: {}, parseError });
  if (written instanceof UnreadableArguments) return refuse(`The call was not run. ${written.problem}`);
  if (isJsonObject(written)) {
    if (!verbatim) return { id, name, arguments: written };
    // An infinite number would reach the tool as null, so it is refused below, just as it is in JSON text.
    if (!holdsInfinity(written)) return { id, name, ...keepVerbatim(written) };
  }
  const excess = typeof written === "string" && excessParts(Buffer.from(written));
  return excess ? refuse(`The arguments hold ${excess}.`) : { id, name, ...readArguments(written, verbatim) };
}

/** Whether a call of that name is a message to the user. */
export const isTalkTool = (episode: Episode, name: string): boolean =>
  TALK_TOOLS.some((tool) => tool.name === name) && !episode.opening?.tools.some((tool) => tool.name === name);

/** Makes one call of any tool that `withTalkTools` lists. */
export async function callAnyTool(episode: Episode, name: string, written: unknown): Promise<ToolReply> {
  const call = callFromClient(name, written, usesVerbatimArguments(episode.scenario));
  const talks = isTalkTool(episode, name);
  const said = talks && call.parseError === undefined ? parseUntrusted(textSchema, call.arguments) : undefined;
  if (said?.success) {
    const { userMessage, ending } = await episode.say(said.data.text, { final: name === FINISH_TASK.name });
    return { content: userMessage ?? CONVERSATION_OVER_TEXT, ending };
  }
  const parseError = said && invalidArguments(name, schemaProblemSummary(textSchema, call.arguments)).content;
  const { results, ending } = await episode.call([parseError ? { ...call, parseError } : call]);
  return { content: results?.[0]?.content ?? CONVERSATION_OVER_TEXT, error: results?.[0]?.error, ending };
}
