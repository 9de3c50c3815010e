import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { z } from "zod";
import { packagePath } from "../src/package/index.js";
import { ERROR_CODES } from "../src/protocol/replies.js";
import * as requests from "../src/protocol/requests.js";
import { loadScenario } from "../src/scenario/load.js";
import { DEFAULT_LIMITS } from "../src/server/settings/index.js";
import { scratchFolder } from "./scratch.js";
import { serve } from "./server/harness.js";

const read = (file: string) => readFileSync(packagePath(file), "utf8");
const PAGES = readdirSync(packagePath("docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const prose = (file: string) => read(file).replace(/^```[\s\S]*?^```/gm, "");

function anchors(file: string): string[] {
  return [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, title = ""]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("the README's first commands print the verdict that it shows", async () => {
  const [, commands, shown] = /```sh\n(node dist.*?)```\n\n```text\n(.*?)```/s.exec(read("README.md")) ?? [];
  const script = commands.replaceAll("dist/", `"${packagePath("dist")}"/`);
  const { stdout } = await promisify(execFile)("sh", ["-ec", script], { cwd: scratchFolder() });
  expect(stdout).toContain(shown.trimEnd());
});

test("the README's episode over HTTP passes", async () => {
  const { url } = await serve({ scenarios: [await loadScenario("travel")] });
  const [, script] = /```sh\nURL=\S+\n([\s\S]*?)```/.exec(read("README.md")) ?? [];
  // `curl` as far as the script uses it, so that the test needs Node alone.
  const send = `const [, url, ...rest] = process.argv; const flag = (name) => rest[rest.indexOf(name) + 1];
    const headers = rest.includes("-H") ? [flag("-H").split(": ")] : [];
    fetch(url, { method: "POST", headers, body: flag("-d") }).then((reply) => reply.text()).then((text) => process.stdout.write(text))`;
  const curl = `curl() { shift; node -e '${send}' -- "$@"; }`;
  const { stdout } = await promisify(execFile)("sh", ["-ec", `${curl}\nURL=${url}\n${script}`]);
  expect(stdout.trim()).toMatch(/"reward":1,"done":true}$/);
});

test.each(["README.md", ...PAGES])("every link in %s leads somewhere", (page) => {
  const broken = [...prose(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(packagePath(target)) || (anchor && !anchors(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README or the trainers' guide lists every page, and the pages list every limit and error code", () => {
  const lists = read("README.md") + read("docs/trainers.md").replaceAll("](", "](docs/");
  expect(PAGES.filter((page) => !lists.includes(`(${page})`))).toEqual([]);
  expect(Object.keys(DEFAULT_LIMITS).filter((name) => !read("docs/security.md").includes(`\`${name}\``))).toEqual([]);
  expect(ERROR_CODES.filter((code) => !read("docs/protocol.md").includes(`\`${code}\``))).toEqual([]);
});

/** The names of a JSON Schema's properties, at any depth. */
function keysOf(schema: unknown): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const own = "properties" in schema ? Object.keys(schema.properties as object) : [];
  return [...own, ...Object.values(schema).flatMap(keysOf)];
}

test("the protocol's page names every key of every request", () => {
  const schemas = [...Object.values(requests), requests.stepBodySchema(z.unknown())].filter(
    (exported) => exported instanceof z.ZodType,
  );
  const keys = new Set(schemas.flatMap((schema) => keysOf(z.toJSONSchema(schema, { io: "input" }))));
  const codeSpans = prose("docs/protocol.md").match(/`[^`]+`/g) ?? [];
  const named = new Set(codeSpans.flatMap((span) => span.split(/\W+/)));
  expect([...keys]).toEqual(expect.arrayContaining(["test_uid", "rate", "parse_error", "request_id", "with_family"]));
  expect([...keys].filter((key) => !named.has(key))).toEqual([]);
});

test("every source file that the architecture page names is there", () => {
  const files = read("docs/architecture.md").match(/(?<=`)[\w-]+\/[\w./-]+\.ts(?=`)/g) ?? [];
  expect(files.length).toBeGreaterThan(30);
  expect(files.filter((file) => !existsSync(packagePath(file.startsWith("test/") ? "" : "src", file)))).toEqual([]);
});
