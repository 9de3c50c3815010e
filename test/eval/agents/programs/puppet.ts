import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { scratchFolder } from "../../../scratch.js";
import { file, runEval } from "../../desk.js";

/** One message to an agent URL. Gives its result. */
export async function mcp(url: string, method: string, params = {}) {
  const response = await fetch(url, {
    method: "POST",
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return (await response.json()).result;
}

/**
 * A trial of a shell program that hands its variables over and waits, so that the test acts in its place without a
 * second Node. What `act` returns is the shell text with which the program ends.
 */
export async function puppet(
  act: (env: Record<string, string>) => Promise<string | undefined>,
  program = {},
  flags = {},
) {
  const dir = scratchFolder();
  const [variables, ending] = [join(dir, "env"), join(dir, "end")];
  const command = `env >env; mv env ${variables}; until [ -e ${ending} ]; do sleep 0.03; done; . ${ending}`;
  const run = runEval({ task: ["desk:nothing"], attempts: 1, ...flags }, { programs: [{ command, ...program }] });
  await Promise.race([vi.waitUntil(() => existsSync(variables), { timeout: 50_000, interval: 10 }), run]);
  const pairs = [...readFileSync(variables, "utf8").matchAll(/^(\w+)=(.*)/gm)].map(([, name, value]) => [name, value]);
  let last = "exit 99";
  try {
    last = (await act(Object.fromEntries(pairs))) ?? "";
  } finally {
    renameSync(file("next", last, dir), ending);
    await run;
  }
  const result = await run;
  return { ...result, line: result.lines[0] };
}
