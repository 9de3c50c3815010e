import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SEVERITIES } from "../../../src/check/problem.js";
import { taskFileSchema } from "../../../src/scenario/format/task-file.js";
import { scenarioFileSchema } from "../../../src/scenario/index.js";
import * as kit from "../../../src/scenario/kit/index.js";
import { edit, scratch } from "../../scratch.js";
import { afterstateIn } from "../run-cli.js";

const side = (diff, mark) =>
  diff
    .split("\n")
    .filter((line) => line.startsWith(mark) || line.startsWith(" "))
    .map((line) => line.slice(1))
    .join("\n");

/** A block with a file's name writes or edits that file, `sh` runs commands, and `text` is part of their output. */
test("the guide to writing scenarios works from its first block to its last", { timeout: 180_000 }, () => {
  const folder = scratch();
  const blocks = [...readFileSync("docs/writing-scenarios.md", "utf8").matchAll(/^```(\w+) ?(\S*)\n(.*?)^```$/gms)];
  const statuses = [];
  let output = "";
  for (const [, language, file, body] of blocks) {
    if (language === "diff") {
      edit(folder, { [file]: body.split("@@\n").map((hunk) => [side(hunk, "-"), side(hunk, "+")]) });
    } else if (file) edit(folder, { [file]: body });
    else if (language === "text") expect(output).toContain(body);
    else {
      const runs = body
        .trim()
        .split("\n")
        .map((line) => afterstateIn(folder, ...line.split(" ").slice(1)));
      output = runs.map(({ stdout, stderr }) => stdout + stderr).join("");
      statuses.push(...runs.map(({ status }) => status));
    }
  }
  // Only the check of the task with a mistake in it fails.
  expect(statuses, output).toEqual([0, 0, 1, 0, 0, 0]);
});

test("the guide to levels quotes its example as it is, and its commands work", { timeout: 180_000 }, () => {
  const folder = scratch();
  cpSync("examples/levels", join(folder, "examples/levels"), { recursive: true });
  const blocks = [...readFileSync("docs/writing-levels.md", "utf8").matchAll(/^```(\w+) ?(\S*)\n(.*?)^```$/gms)];
  const runs = [];
  for (const [, language, file, body] of blocks) {
    if (file) expect(readFileSync(file, "utf8")).toContain(body);
    else if (language === "text") expect(runs.at(-1).stdout).toBe(body);
    else for (const line of body.trim().split("\n")) runs.push(afterstateIn(folder, ...line.split(" ").slice(1)));
  }
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
});

test("the reference names every key, part of the kit and problem", () => {
  const reference = ["scenario-format", "writing-levels"].map((page) => readFileSync(`docs/${page}.md`, "utf8")).join();
  const names = [scenarioFileSchema.shape, taskFileSchema.shape, kit, SEVERITIES].flatMap(Object.keys);
  expect(names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(reference))).toEqual([]);
});
