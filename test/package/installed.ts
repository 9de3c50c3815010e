import { join } from "node:path";
import { expect } from "vitest";
import { builtinNames } from "../../src/scenario/index.js";
import type { launch } from "../cluster/processes.js";
import { linesOf } from "../eval/desk.js";

type Start = (args: string[]) => ReturnType<typeof launch>;

export async function succeeds(running: ReturnType<typeof launch>): Promise<string> {
  expect(await running.ended, running.stdout + running.stderr).toBe(0);
  return running.stdout;
}

export async function servesEverything(url: string): Promise<void> {
  for (const name of builtinNames()) {
    const response = await fetch(`${url}/scenarios/${name}/reset`, { method: "POST" });
    expect((await response.json()).observation.kind).toBe("reset");
  }
  for (const path of ["/ready", "/metrics", "/docs", "/web"]) expect((await fetch(url + path)).status, path).toBe(200);
}

/** `dir` is a folder that the command may write to. */
export async function evaluatesAndAuthors(afterstate: Start, dir: string): Promise<void> {
  const out = join(dir, "run");
  const flags = ["--agent", "reference", "--skip-judged", "--limit", "1", "--out", out];
  await succeeds(afterstate(["eval", ...builtinNames(), ...flags]));
  const verdicts = linesOf(out).map(({ scenario, verdict }) => [scenario, verdict]);
  expect(verdicts.sort()).toEqual(
    builtinNames()
      .map((name) => [name, "pass"])
      .sort(),
  );
  await succeeds(afterstate(["report", out, "--html", join(dir, "report.html")]));
  await succeeds(afterstate(["init", join(dir, "bikes")]));
  await succeeds(afterstate(["check", join(dir, "bikes")]));
}
