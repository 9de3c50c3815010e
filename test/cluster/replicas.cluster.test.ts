import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { ConversationClient } from "../../src/client/index.js";
import { linesOf } from "../eval/desk.js";
import { scratchFolder } from "../scratch.js";
import { mcpAgent, message, post, toolCall } from "../server/agent/mcp-agent.js";
import { launch, launchCli, until } from "./processes.js";
import { ADMIN, NAMES, startReplicas } from "./replicas.js";

const NOTE = { action: { type: "call_tool", tool_name: "add_note", arguments: { text: "milk" } } };
const DONE = { action: { type: "submit_message", content: "Noted. <DONE>" } };
const THINKING_MS = 300;
const replicaOf = (id: string) => id.split(".")[0];

async function finish({ http }, id: string) {
  await http("/step", NOTE, { "x-session-id": id });
  return (await http(`/step?session_id=${id}`, DONE)).json.reward;
}

async function firstFrame(url: string, frame: object) {
  const socket = new WebSocket(url.replace("http", "ws"));
  socket.on("open", () => socket.send(JSON.stringify(frame)));
  const [data] = await once(socket, "message");
  socket.close();
  return JSON.parse(String(data));
}

it("routes by the id wherever a client puts it", async () => {
  const cluster = await startReplicas();
  const { url, agentsUrl, http, sessionOn } = cluster;
  for (const [at, name] of NAMES.entries()) {
    const id = await sessionOn(at, { episode_id: "used again" });
    const other = await sessionOn((at + 1) % 3);
    expect((await firstFrame(`${url}/ws?session_id=${id}`, { type: "state" })).data.episode_id).toBe("used again");

    // Arguments are the agent's: they may be huge, deep, or name another session.
    let deep: unknown = { session_id: other };
    for (let depth = 0; depth < 40; depth++) deep = { deep };
    for (const args of [{ session_id: other }, { padding: "x".repeat(1_000_000) }, deep]) {
      const { json } = await http(
        "/mcp",
        message("tools/call", { name: "list_notes", arguments: args, session_id: id }),
      );
      expect(json.error.data.error_type).toBe("invalid_args");
      const own = await sessionOn(at);
      const idFirst = message("tools/call", { session_id: own, name: "list_notes", arguments: args });
      const idOutside = toolCall("list_notes", args);
      for (const sent of [
        await http("/mcp", idFirst),
        await http("/mcp", idOutside, { "x-session-id": own }),
        await http(`/mcp?session_id=${own}`, idOutside),
      ]) {
        expect(sent.json.error.data.error_type).toBe("invalid_args");
      }
    }
    const byHeader = await http("/mcp", toolCall("list_notes"), { "x-session-id": id });
    expect(byHeader.json.result.isError).toBe(false);

    const fork = (await http(`/fork?session_id=${id}`, {})).json.session_id;
    expect([replicaOf(fork), await finish(cluster, fork)]).toEqual([name, 1]);

    const agentUrl = (await http(`/agent?session_id=${id}`, {})).json.url;
    expect(agentUrl).toContain(`${agentsUrl}/agent/${name}.`);
    expect((await post(agentUrl.replace(agentsUrl, url), message("tools/list"))).status).toBe(200);
    const agent = await mcpAgent(agentUrl);
    await agent.call("add_note", { text: name });
    await agent.call("finish_task", { text: "Noted." });

    for (let asked = 0; asked < 6; asked++) {
      const { json } = await http("/admin/episodes/used%20again", undefined, { authorization: `Bearer ${ADMIN}` });
      expect(JSON.stringify(json.effects)).toContain(name);
    }
  }
  for (const path of ["/reset", "/health", "/agent/replica-0.x/../../reset"]) {
    expect((await post(agentsUrl + path, {})).text).toContain("Only agent URLs");
  }
  expect((await http("/metrics")).status).toBe(404);

  const out = join(scratchFolder(), "run");
  const args = ["eval", "--env-url", url, "--agent", "idle", "--skip-judged", "--repeat", "10", "--out", out];
  expect(await launchCli(args, { AFTERSTATE_ADMIN_TOKEN: ADMIN }).ended).toBe(0);
  expect(linesOf(out)).toHaveLength(30);
}, 180_000);

it("sends new sessions to the least busy replica, counting those that hold no connection", async () => {
  const { direct, reset, close } = await startReplicas();
  const open = (base) => fetch(`${base}/reset`, { method: "POST" }).then((response) => response.json());
  for (const base of direct.slice(0, 2)) await Promise.all(Array.from({ length: 200 }, () => open(base)));
  // By chance alone, 48 of 60 would go to one replica less than once in 10^12 rounds.
  await until(async () => {
    let least = 0;
    for (let count = 0; count < 60; count++) {
      const id = await reset();
      if (replicaOf(id) === "replica-2") least++;
      await close(id);
    }
    return least >= 48;
  });
}, 180_000);

it("loses no episode of any client in a rolling restart", async () => {
  const cluster = await startReplicas();
  const { url, http, reset, close, replicas } = cluster;
  const python = launch("python3", [fileURLToPath(new URL("stock_clients.py", import.meta.url)), url]);
  const played: [string, unknown][] = [];
  const all = () => [...played, ...python.stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []))];
  const own = new ConversationClient(url);
  const players = {
    async http() {
      const id = await reset();
      await sleep(THINKING_MS);
      return finish(cluster, id).finally(() => close(id));
    },
    async mcp() {
      const id = await reset();
      const agent = await mcpAgent((await http(`/agent?session_id=${id}`, {})).json.url);
      await agent.call("add_note", { text: "milk" });
      await sleep(THINKING_MS);
      await agent.call("finish_task", { text: "Noted." });
      return (await http(`/state?session_id=${id}`).finally(() => close(id))).json.reward;
    },
    async typescript() {
      await own.reset({ test_uid: "desk:milk" });
      await own.step(NOTE.action as never);
      await sleep(THINKING_MS);
      return (await own.step(DONE.action as never)).reward;
    },
  };
  let playing = true;
  // After a failure, a client whose socket has closed would be refused in a loop that never yields.
  onTestFinished(() => {
    playing = false;
  });
  const loops = Object.entries(players).map(async ([name, play]) => {
    while (playing) played.push([name, await play().catch(String)]);
  });
  const everyClientPlays = async () => {
    const [before, pythonBefore] = [played.length, python.stdout.length];
    const since = () => JSON.stringify(played.slice(before)) + python.stdout.slice(pythonBefore);
    const names = [...Object.keys(players), "GenericEnvClient", "MCPToolClient"];
    await until(() => python.over || names.every((name) => since().includes(name)));
  };

  await everyClientPlays();
  for (const at of [0, 1, 2]) {
    const slow = await cluster.sessionOn(at);
    const stopping = replicas[at].stop("SIGTERM");
    await until(async () => (await fetch(`${cluster.direct[at]}/ready`)).status === 503);
    await everyClientPlays();
    expect(await finish(cluster, slow)).toBe(1);
    await close(slow);
    expect([await stopping, replicas[at].stderr]).toEqual([0, expect.not.stringContaining("dropped")]);
    await cluster.restart(at);
  }
  await everyClientPlays();
  playing = false;
  python.stdin.end();
  await Promise.all(loops);
  await own.close();
  expect(await python.ended, python.stderr).toBe(0);
  expect(all().filter(([, reward]) => reward !== 1)).toEqual([]);
}, 300_000);

it("tells a killed replica's clients that their session is gone, and serves the others", async () => {
  const cluster = await startReplicas();
  const { url, http, sessionOn, replicas, proxy } = cluster;
  const [lost, ...others] = [await sessionOn(0), await sessionOn(1), await sessionOn(2)];
  const agentUrl = (await http(`/agent?session_id=${lost}`, {})).json.url;
  const attached = new ConversationClient(url, { sessionId: lost });
  await attached.state();
  await replicas[0].stop("SIGKILL");
  await expect(attached.state()).rejects.toThrow(/closed/);

  const gone = expect.stringContaining("There is no such session");
  const everyProtocolSaysSo = async () => {
    expect(await http("/step", NOTE, { "x-session-id": lost })).toEqual({
      status: 404,
      json: { detail: gone, code: "SESSION_ERROR" },
    });
    expect(await http("/mcp", message("tools/call", { name: "list_notes", session_id: lost }))).toMatchObject({
      status: 200,
      json: { id: 1, error: { message: gone, data: { code: "SESSION_ERROR" } } },
    });
    expect(await firstFrame(`${url}/ws?session_id=${lost}`, { type: "state" })).toEqual({
      type: "error",
      data: { message: gone, code: "SESSION_ERROR" },
    });
    expect(await post(agentUrl, toolCall("list_notes"))).toMatchObject({
      status: 404,
      text: expect.stringContaining("opens nothing"),
    });
    for (let count = 0; count < 6; count++) {
      const id = await cluster.reset();
      expect(await finish(cluster, id)).toBe(1);
    }
  };
  // Before the proxy has noticed, after it has, and when a new process has taken the name.
  await everyProtocolSaysSo();
  await proxy.says(/replica-0 is DOWN/);
  await everyProtocolSaysSo();
  await cluster.restart(0);
  await everyProtocolSaysSo();
  for (const id of others) expect(await finish(cluster, id)).toBe(1);
  expect(proxy.stdout + proxy.stderr).not.toContain(lost);

  // Ctrl-C doesn't wait for episodes.
  await Promise.all([0, 1, 2].map((at) => sessionOn(at)));
  expect(await Promise.all(replicas.map((replica) => replica.stop("SIGINT")))).toEqual([0, 0, 0]);
  expect(await http("/reset", {})).toMatchObject({ status: 503, json: { code: "CAPACITY_REACHED" } });
}, 180_000);
