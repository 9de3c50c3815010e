// Plays the `solution` of a task file.
import { StageError } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import { isExactNumber, isJsonObject, type Json, type JsonObject, ownValue, stringifyJson } from "../../world/index.js";
import { RefusedCall } from "../solver.js";

/** A step of a written solution: a message to the user, or a tool call. */
export type SolutionStep = { readonly say: string } | CallStep;

export interface CallStep {
  readonly tool: string;
  readonly arguments: JsonObject;
  /** A name under which to keep the result, so that later steps can use `$name.field`. */
  readonly as?: string | undefined;
  /** If true, the tool must refuse the call, and the refusal becomes the step's result. Default: false. */
  readonly fails?: boolean | undefined;
}

/** Carries out the steps, in an episode or directly on a backend. */
export interface StepPlayer {
  /** Returns the call's result, parsed if it is JSON. Throws RefusedCall if the tool refuses. */
  call(tool: string, args: JsonObject, index: number): Promise<unknown>;
  say(text: string): Promise<unknown>;
  /**
   * Fills in the episode's placeholders in an argument. A result that was kept with `as` takes precedence over a
   * placeholder of the same name.
   */
  readonly fill?: ((text: string, tool: string) => string) | undefined;
}

const REFERENCE = /\$([A-Za-z_]\w*)((?:\.\w+)*)/g;

/** Awaits a call that must be refused, and returns the refusal. */
async function refusalOf(calling: Promise<unknown>, { tool }: CallStep, index: number): Promise<Json> {
  try {
    await calling;
  } catch (error) {
    // A call with a misspelt tool name is refused too, but that proves nothing about the real tool.
    if (!(error instanceof RefusedCall) || error.failure === "tool_not_found") throw error;
    return tryParseJson(error.content) ?? error.content;
  }
  throw new StageError("task", `solution[${index}] (${tool}) has "fails: true", but the call goes through.`);
}

/**
 * Plays the steps and returns the reply. In both, `$name.field` is replaced by that field of the result that was kept
 * as `name`.
 */
export async function playSteps(
  steps: readonly SolutionStep[],
  reply: string | undefined,
  player: StepPlayer,
): Promise<string | undefined> {
  const kept = new Map<string, Json>();

  function lookUp(name: string, path: string): Json {
    let value: Json | undefined = kept.get(name);
    for (const field of path.split(".").slice(1)) {
      value =
        typeof value === "object" && value !== null && !isExactNumber(value)
          ? ownValue(value as JsonObject, field)
          : undefined;
    }
    if (value !== undefined) return value;
    throw new Error(`$${name}${path} is not in the result kept as ${name}: ${stringifyJson(kept.get(name))}`);
  }

  const fillText = (text: string, fillOther?: (text: string) => string): string =>
    text.replace(REFERENCE, (whole, name: string, path: string) => {
      const value = kept.has(name) ? lookUp(name, path) : (fillOther?.(whole) ?? whole);
      return typeof value === "string" ? value : stringifyJson(value);
    });

  function fill(value: Json | undefined, tool: string): Json {
    if (Array.isArray(value)) return value.map((item) => fill(item, tool));
    if (isJsonObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, tool)]));
    if (typeof value !== "string") return value ?? null;
    // An argument that consists of just one reference keeps the type of the value that it refers to.
    const [[whole, name = "", path = ""] = []] = value.matchAll(REFERENCE);
    return whole === value && kept.has(name)
      ? lookUp(name, path)
      : fillText(value, (text) => player.fill?.(text, tool) ?? text);
  }

  for (const [index, step] of steps.entries()) {
    if ("say" in step) await player.say(fillText(step.say));
    else {
      const calling = player.call(step.tool, fill(step.arguments, step.tool) as JsonObject, index);
      const result = await (step.fails ? refusalOf(calling, step, index) : calling);
      if (step.as) kept.set(step.as, result as Json);
    }
  }
  return reply && fillText(reply);
}
