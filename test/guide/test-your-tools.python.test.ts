// Follows the guide as it is written: its files, its edits, its commands and what it says that they print.
import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/package/package-info.js";
import { MAIN } from "../cli/run-cli.js";
import { mockEndpoint } from "../models/mock-endpoint.js";
import { edit, scratchFolder } from "../scratch.js";

const GUIDE = readFileSync(packagePath("docs/test-your-tools.md"), "utf8");
const BLOCK = /^(?:`(library\/\S+)`:\n\n)?```(\w+)\n([\s\S]*?)^```/gm;

/** A scripted stand-in for both models. The agent lends the paperback, and says "Done." to the other request. */
function scripted({ body: { messages, tools } }) {
  if (!tools) return messages.at(-1).content.includes("no audiobook") ? "no" : "yes";
  const lends = messages.at(-1).content.includes("large print");
  return lends ? { calls: [{ name: "lend", arguments: { book_id: 1, member: "M-7", due: "2026-03-16" } }] } : "Done.";
}

test("the guide leads from a server to a failing trial with its wrong row, and to a judged reply", {
  timeout: 300_000,
}, async () => {
  const cwd = scratchFolder();
  const models = await mockEndpoint(scripted);
  onTestFinished(() => models.close());
  const env = {
    ...process.env,
    OPENAI_API_KEY: "the-test-key",
    OPENAI_BASE_URL: models.url,
  };
  const run = (line: string) =>
    new Promise<{ status: unknown; output: string }>((resolve) => {
      const command = line.replace(/^afterstate/, `"${process.execPath}" "${MAIN}"`);
      exec(command, { cwd, env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, output: stdout + stderr }),
      );
    });

  let printed = "";
  for (const [, file, language, text] of GUIDE.matchAll(BLOCK)) {
    if (language === "diff")
      edit(cwd, { [file]: [text.split("\n", 2).map((line) => line.slice(1)) as [string, string]] });
    else if (file) edit(cwd, { [file]: text });
    else if (language === "text") expect(printed).toContain(text.trim());
    else {
      for (const line of text.trim().split("\n")) {
        const { status, output } = await run(line);
        expect(status, `${line}\n${output}`).toBe(line.endsWith("exits with 1") ? 1 : 0);
        printed = output;
      }
    }
  }

  const trials = readFileSync(join(cwd, "runs/model/trials.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const of = (task: string) => trials.filter(({ task_uid }) => task_uid === `library:${task}`);
  const twice = (trial: object) => Array(2).fill({ verdict: "fail", ...trial });
  expect(of("large-print")).toMatchObject(twice({ findings: [{ field: "book_id", actual: 1, expected: 2 }] }));
  expect(of("no-audiobook")).toMatchObject(twice({ findings: [], rubrics: [{ holds: false }] }));
  expect(printed).toContain("Verdict: fail");
});
