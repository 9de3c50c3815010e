import { isJsonObject, type Json, type JsonObject, own } from "../world/json.js";

/** A step of a task file's solution: a message to the user, or a call whose result `as` keeps under a name. */
export type SolutionStep =
  | { readonly say: string }
  | { readonly tool: string; readonly arguments: JsonObject; readonly as?: string | undefined };

export interface StepPlayer {
  /** Gives the result, parsed when it is JSON. */
  call(tool: string, args: JsonObject, index: number): Promise<unknown>;
  say(text: string): Promise<unknown>;
}

const REFERENCE = /\$([A-Za-z_]\w*)((?:\.\w+)*)/g;

/** Plays the steps, and returns the reply. In both, `$name.field` is a field of a result that was kept. */
export async function playSteps(
  steps: readonly SolutionStep[],
  reply: string | undefined,
  player: StepPlayer,
): Promise<string | undefined> {
  const kept = new Map<string, Json>();

  function lookUp(name: string, path: string): Json {
    let value: Json | undefined = kept.get(name);
    for (const field of path.split(".").slice(1)) {
      value = typeof value === "object" && value !== null ? own(value as JsonObject, field) : undefined;
    }
    if (value !== undefined) return value;
    throw new Error(`$${name}${path} is not in the result kept as ${name}: ${JSON.stringify(kept.get(name))}`);
  }

  const fillText = (text: string): string =>
    text.replace(REFERENCE, (whole, name: string, path: string) => {
      const value = kept.has(name) ? lookUp(name, path) : whole;
      return typeof value === "string" ? value : JSON.stringify(value);
    });

  function fill(value: Json | undefined): Json {
    if (Array.isArray(value)) return value.map(fill);
    if (isJsonObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item)]));
    if (typeof value !== "string") return value ?? null;
    // An argument that is nothing but a reference keeps the value's own type.
    const [[whole, name = "", path = ""] = []] = value.matchAll(REFERENCE);
    return whole === value && kept.has(name) ? lookUp(name, path) : fillText(value);
  }

  for (const [index, step] of steps.entries()) {
    if ("say" in step) await player.say(fillText(step.say));
    else {
      const result = await player.call(step.tool, fill(step.arguments) as JsonObject, index);
      if (step.as) kept.set(step.as, result as Json);
    }
  }
  return reply && fillText(reply);
}
