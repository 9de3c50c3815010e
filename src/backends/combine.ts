import { StageError } from "../errors/stage-error.js";
import type { Backend } from "./backend.js";
import { toolNotFound } from "./refusals.js";

function join(parts: readonly Backend[], close: () => Promise<void>): Backend {
  const owners = new Map<string, Backend>();
  for (const part of parts) {
    for (const { name } of part.tools) {
      if (owners.has(name)) throw new StageError("backend", `Two backends offer a tool named "${name}". Hide one.`);
      owners.set(name, part);
    }
  }
  const tools = parts.flatMap((part) => part.tools);
  return {
    tools,
    call: (name, args) => owners.get(name)?.call(name, args) ?? toolNotFound(name, tools),
    effects: async () => (await Promise.all(parts.map((part) => part.effects()))).flat(),
    close,
  };
}

/** Several backends as one. If any fails to open, those that did are closed. */
export async function combineBackends(opening: readonly (Backend | Promise<Backend>)[]): Promise<Backend> {
  const settled = await Promise.allSettled(opening);
  const parts = settled.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const close = async (): Promise<void> => void (await Promise.all(parts.map((part) => part.close())));
  try {
    for (const each of settled) if (each.status === "rejected") throw each.reason;
    return join(parts, close);
  } catch (error) {
    await close();
    throw error;
  }
}
