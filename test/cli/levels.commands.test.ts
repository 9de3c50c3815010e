import { join } from "node:path";
import { expect, test } from "vitest";
import { agentPromptOf, readManifest } from "../../src/runs/index.js";
import { scratchFolder, writeFolder } from "../scratch.js";
import { afterstate } from "./run-cli.js";

const LENDING = "examples/levels";
const TIME = { timeout: 120_000 };

test("eval runs several levels, resumes and regrades them, and exports each with its own tools", TIME, async () => {
  const [out, again] = [join(scratchFolder(), "run"), join(scratchFolder(), "again")];
  const run = (...more: string[]) =>
    afterstate("eval", LENDING, "--agent", "reference", "--limit", "1", "--out", out, ...more);
  expect(await run("--level", "3", "--level", "0", "--fail-under", "1")).toMatchObject({ status: 0 });
  const manifest = readManifest(out);
  expect(manifest.tasks.map(({ uid }) => uid)).toEqual(["lending:test-000", "lending:l3-test-000"]);
  // What the preflight sends.
  const { prompts, tools } = agentPromptOf(manifest, { scenario: "lending", prompts: null, toolset: null });
  expect([prompts[0].includes("DESK-1"), tools.at(-1).name]).toEqual([true, "read_documents"]);

  const [other, regraded, exported] = await Promise.all([
    run("--level", "4", "--resume"),
    afterstate("regrade", out, "--out", again),
    afterstate("export", out, "--format", "chat"),
  ]);
  expect(other.status).toBe(2);
  expect([regraded.status, readManifest(again).notices]).toEqual([0, []]);
  const examples = exported.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const given = examples.map((each) => [each.messages[0].content.includes("DESK-1"), each.tools.length]);
  expect(given.sort()).toEqual([
    [false, 6],
    [true, 8],
  ]);
});

test("a config chooses levels and a family, and each habit fails them, under faults too", TIME, async () => {
  const agents = ["reference", "unverified", "no_consent", "silent", "leaky", "undoer"];
  const settings = { levels: [1], family: "lost", faults: 0.3, out: "run" };
  const folder = writeFolder({ "config.yaml": { agents, eval: settings } });
  const { stdout } = await afterstate("eval", LENDING, "--config", join(folder, "config.yaml"), "--json");
  expect(readManifest(join(folder, "run")).tasks.map(({ tags }) => tags)).toEqual(Array(2).fill(["lost", "level-1"]));
  const rates = JSON.parse(stdout).models.map((each) => [each.model, each.passed]);
  expect(rates).toEqual(agents.map((agent) => [agent, agent === "reference" ? 2 : 0]));
});

test("list finds generated training tasks by level and tag", TIME, async () => {
  const flags = ["--split", "train", "--level", "4", "--tag", "pressure", "--limit", "3", "--json"];
  const [{ tasks, levels }] = JSON.parse((await afterstate("list", LENDING, ...flags)).stdout);
  expect(tasks).toEqual(
    Array(3).fill({
      uid: expect.stringMatching(/:l4-train-/),
      split: "train",
      tags: expect.arrayContaining(["pressure"]),
    }),
  );
  expect(levels[2]).toEqual({ level: 2, families: ["waive"] });
});

test("list keeps to its limit in every split, and gives the sizes of the chosen level", TIME, async () => {
  const [{ tasks, splits }] = JSON.parse(
    (await afterstate("list", "retail", "--level", "3", "--limit", "3", "--json")).stdout,
  );
  expect(tasks.map(({ uid }) => uid)).toEqual([0, 1, 2].map((index) => `retail:l3-validation-00${index}`));
  expect(splits).toMatchObject({ train: { endless: true }, validation: { tasks: 30 }, test: { tasks: 100 } });
});

test("every command refuses an unknown level with the choices", TIME, async () => {
  const commands = [["list"], ["check"], ["doctor"], ["eval", "--agent", "idle"]];
  const runs = await Promise.all(commands.map((command) => afterstate(...command, LENDING, "--level", "7")));
  for (const { stdout, stderr } of runs) expect(stdout + stderr).toContain("has no level 7. It has: 0, 1, 2, 3, 4, 5.");
  expect(runs.map(({ status }) => status)).toEqual([2, 2, 1, 2]);
});
