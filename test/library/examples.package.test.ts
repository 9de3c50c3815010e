// The manual's examples, run as they are written, in a project of their own that has the built package.

import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/package/index.js";
import { edit, writeFolder } from "../scratch.js";

const read = (file: string) => readFileSync(packagePath(file), "utf8");
const blocks = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, text]) => text);

function project(files: Record<string, unknown>): string {
  const dir = writeFolder({ "package.json": { type: "module" }, ".gitignore": "node_modules", ...files });
  const installed = join(dir, "node_modules", "afterstate");
  for (const part of ["package.json", "dist", "scenarios", "openapi"])
    cpSync(packagePath(part), join(installed, part), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(installed, "node_modules"));
  for (const name of ["vitest", "@types"])
    symlinkSync(packagePath("node_modules", name), join(dir, "node_modules", name));
  mkdirSync(join(dir, "node_modules", ".bin"));
  chmodSync(join(installed, "dist/cli/main.js"), 0o755);
  symlinkSync(join(installed, "dist/cli/main.js"), join(dir, "node_modules/.bin/afterstate"));
  return dir;
}

function run(cwd: string, [program, ...args]: string[], variables = {}) {
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: cwd, NO_COLOR: "1", ...variables };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

test("the library's examples compile strictly with the pinned types, and run", () => {
  const examples = [...blocks("README.md", "ts"), ...blocks("docs/library.md", "ts")];
  const names = examples.map((text, at) => `example-${at}${text.includes('"vitest"') ? ".test" : ""}.ts`);
  const compilerOptions = {
    strict: true,
    noUncheckedIndexedAccess: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    skipLibCheck: true,
    outDir: "built",
  };
  const dir = project({
    ...Object.fromEntries(names.map((name, at) => [name, examples[at]])),
    "public-types.ts": read("test/library/public-types.ts"),
    "tsconfig.json": { compilerOptions, include: ["*.ts"] },
  });
  const tool = (path: string, ...args: string[]) => run(dir, ["node", packagePath("node_modules", path), ...args]);
  expect(tool("@typescript/native/bin/tsc")).toEqual({ status: 0, output: "" });
  const tested = tool(
    "vitest/vitest.mjs",
    "run",
    "--maxWorkers=1",
    "--no-isolate",
    "--testTimeout=60000",
    "--exclude=built",
  );
  expect(tested).toEqual({ status: 0, output: expect.stringMatching(/Test Files +3 passed.*Tests +6 passed/s) });
  const programs = names.filter((name) => !name.includes(".test."));
  expect(programs.map((name) => run(dir, ["node", `built/${name.replace(/ts$/, "js")}`]))).toEqual([
    {
      status: 0,
      output: expect.stringMatching(/^24\/24 .*^refuser \(agent program\) 0\.16.*^reference \(scripted\) 1$/ms),
    },
    { status: 0, output: "reset\n" },
  ]);
  expect(examples[0].trim().split("\n").length).toBeLessThanOrEqual(10);
}, 300_000);

test("the GitHub Actions job posts the comparison, writes JUnit and fails on a regression", () => {
  const workflow = parse(blocks("docs/evaluating.md", "yaml").find((text) => text.includes("runs-on")));
  const config = {
    scenarios: ["travel"],
    programs: [{ command: "sh agent.sh" }],
    eval: { tasks: ["travel:t6"], repeat: 2, instructions_file: "prompt.md" },
  };
  const dir = project({
    "afterstate.yaml": config,
    "agent.sh": "echo No.",
    "prompt.md": "Be brief.",
    "bin/gh": '#!/bin/sh\necho "$@" >posted',
  });
  chmodSync(join(dir, "bin/gh"), 0o755);
  const commit = "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Test";
  expect(run(dir, ["sh", "-c", `git init -q && ${commit}`]).status).toBe(0);
  expect(run(edit(dir, { "agent.sh": "exit 3", "prompt.md": "Be bold." }), ["sh", "-c", commit]).status).toBe(0);

  const variables = {
    PATH: `${dir}/bin:${dirname(process.execPath)}:${process.env.PATH}`,
    GITHUB_STEP_SUMMARY: "summary.md",
    PULL_REQUEST: "7",
  };
  const steps = workflow.jobs.evaluate.steps.filter((step) => step.run && step.run !== "npm ci");
  const results = steps.map((step) => run(dir, ["bash", "-ec", step.run], variables));
  expect(results).toMatchObject([
    { status: 0 },
    { status: 1, output: expect.stringContaining("travel:t6") },
    { status: 0 },
  ]);
  const written = (name: string) => readFileSync(join(dir, name), "utf8");
  expect(written("posted")).toMatch(/^pr comment 7 --body-file comment\.md/);
  for (const name of ["comment.md", "summary.md"])
    expect(written(name)).toMatch(/^### Gate: failed.*-Be brief\.\n\+Be bold\./s);
  expect(written("junit.xml")).toContain('failures="1" errors="0"');
}, 300_000);
