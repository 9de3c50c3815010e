import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { serverConfigSchema } from "../../../src/backends/mcp/server-config.js";

test.each([
  [{ snapshot: "dump" }, "either `command`"],
  [{ command: ["a"], url: "http://127.0.0.1", snapshot: "dump" }, "either `command`"],
  [{ command: "node a.js", snapshot: "dump" }, "as a list"],
  [{ command: ["a", 1.1], snapshot: "dump" }, "in quotes"],
  [{ url: "http://127.0.0.1", snapshot: "dump", cwd: "." }, "`cwd` goes with `command`"],
  [{ command: ["a"], warm: 2, exclusive: true }, "can't be started ahead"],
  [{ command: ["a"], snapshot: "dump", hidden: [] }, "hidden"],
  [{ command: ["a"], snapshot: "dump", headers: {} }, "`headers` goes with `url`"],
  [{ url: "http://127.0.0.1", snapshot: "dump", env: {} }, "`env` goes with `command`"],
  [{ url: "127.0.0.1:8000", snapshot: "dump" }, "http://"],
])("%j is refused with a fix", (config, fix) => {
  expect(serverConfigSchema.safeParse(config).error.issues[0].message).toContain(fix);
});

test("every server in the docs is valid", () => {
  const page = readFileSync(new URL("../../../docs/mcp-servers.md", import.meta.url), "utf8");
  const servers = [...page.matchAll(/```yaml\n([^`]+)```/g)].flatMap(([, text]) => Object.values(parse(text).servers));
  expect(servers.map((server) => serverConfigSchema.safeParse(server).error)).toEqual(Array(5).fill(undefined));
});
