import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectHttp, connectStdio } from "../../src/backends/mcp/client/index.js";
import { deskScenario, OLDER } from "../backends/mcp/relay/relay-helpers.js";
import { serveTools, TOOLS_COMMAND } from "../backends/mcp/scenario-helpers.js";
import { BACKEND_FAILURE } from "../backends/mcp/unruly.js";
import { runProgram } from "../cli/run-cli.js";
import { agentUrls, NEWEST, PEERS, REVISIONS, SCENARIO } from "./peers.js";

const PYTHON = join(PEERS, "venv/bin/python");
const SERVER = join(import.meta.dirname, "sdk_server.py");
const MODES = [...REVISIONS, "auto"];

/** Has Python's client play in each mode. `agreed` is the revision that it should reach by itself. */
async function expectPlays(serverFor: (mode: string, index: number) => unknown, agreed: string) {
  const plays = JSON.stringify(MODES.map((mode, index) => [mode, serverFor(mode, index)]));
  const { status, stdout, stderr } = await runProgram(PYTHON, [join(import.meta.dirname, "sdk_client.py"), plays]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(JSON.parse(stdout)).toEqual(
    [...REVISIONS, agreed].map((revision) => ({ revision, refused: true, said: "1 kept" })),
  );
}

test("Python's client solves a task at an agent URL in each revision", async () => {
  const startEpisode = await agentUrls();
  const episodes = await Promise.all(MODES.map(startEpisode));
  await expectPlays((_, index) => episodes[index].url, NEWEST);
  for (const { state } of episodes) expect(await state()).toMatchObject({ status: "done", reward: 1 });
});

test("Python's client gets a world of its own from `afterstate tools`, and leaves no session behind", async () => {
  const url = await serveTools([SCENARIO]);
  await expectPlays((mode) => (mode === NEWEST ? `${url}/mine` : url), "2025-11-25");
  const onlyTheNamedWorld = { sessions: 1 };
  expect(await (await fetch(new URL("/health", url))).json()).toMatchObject(onlyTheNamedWorld);
});

test("Python's client uses `afterstate tools` on stdio in each revision", async () => {
  await expectPlays(() => [...TOOLS_COMMAND, SCENARIO], NEWEST);
});

test("Python's client receives the picture, progress and question of Python's server, in both kinds of revision", async () => {
  const peer = join(import.meta.dirname, "sdk_relay.py");
  const plays = [];
  for (const protocol of [OLDER, NEWEST]) {
    const startEpisode = await agentUrls(deskScenario({ command: [PYTHON, peer], protocol }), "desk:rest");
    for (const mode of ["legacy", NEWEST]) plays.push([mode, (await startEpisode()).url]);
  }
  const { status, stdout, stderr } = await runProgram(PYTHON, [peer, JSON.stringify(plays)]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(JSON.parse(stdout)).toEqual(plays.map(() => ({ content: ["Seat 4A", "image"], progress: [1] })));
});

test.for([
  ["stdio", REVISIONS],
  ["mcp", REVISIONS],
  ["sse", REVISIONS.filter((revision) => revision !== NEWEST)],
] as const)(
  "our client uses Python's server on %s in each revision, and notices its exit",
  async ([path, revisions]) => {
    let url = "";
    if (path !== "stdio") {
      const child = spawn(PYTHON, [SERVER, path], { stdio: ["ignore", "pipe", "inherit"] });
      onTestFinished(() => void child.kill("SIGKILL"));
      url = `http://127.0.0.1:${Number(await once(child.stdout, "data"))}/${path}`;
    }
    for (const revision of [undefined, ...revisions]) {
      const options = { name: "words", timeoutMs: 50_000, revision, warn: expect.unreachable };
      const connection = await (url
        ? connectHttp({ url }, options)
        : connectStdio({ command: [PYTHON, SERVER, path], cwd: "." }, options));
      onTestFinished(connection.close);
      expect(connection.revision).toBe(revision ?? "2025-11-25");
      expect((await connection.listTools()).map(({ name }) => name)).toEqual(["say", "die"]);
      expect(await connection.callTool("say", { word: "" })).toMatchObject({ isError: true });
      expect(await connection.callTool("say", { word: "é" })).toMatchObject({ isError: false, text: "é" });
      if (revision !== revisions.at(-1)) await connection.close();
      else await expect(connection.callTool("die", {})).rejects.toMatchObject(BACKEND_FAILURE);
    }
  },
);
