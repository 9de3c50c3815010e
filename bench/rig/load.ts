// Generates load on a server, and measures its throughput and latency.
import { setTimeout as sleep } from "node:timers/promises";
import type { ChildServer } from "./child.js";
import { type BareWebSocket, closeClients, openClients } from "./websocket.js";

const OBSERVATION = Buffer.from('{"type":"observation"');

/** Throws on an error reply. Errors are quick, and must not be counted as speed. */
function checkReply(payload: Buffer): void {
  if (OBSERVATION.compare(payload, 0, OBSERVATION.length) !== 0)
    throw new Error(`Not an observation: ${payload.toString().slice(0, 200)}`);
}

/** Scripts finished a second, with each of `sessions` clients sending the next frame as soon as it has a reply. */
export async function scriptsPerSecond(
  url: string,
  scripts: readonly (readonly Buffer[])[],
  sessions: number,
  seconds: number,
): Promise<number> {
  const clients = await openClients(url, sessions);
  let started = 0;
  let finished = 0;
  let running = true;
  const drive = (client: BareWebSocket): Promise<void> =>
    new Promise((stopped) => {
      let script: readonly Buffer[] = [];
      let at = 0;
      const next = (): void => {
        if (at === script.length) [script, at] = [scripts[started++ % scripts.length] as Buffer[], 0];
        client.socket.write(script[at++] as Buffer);
      };
      client.onReply = (payload) => {
        checkReply(payload);
        finished += 1 / script.length;
        if (running) next();
        else stopped();
      };
      next();
    });
  const driving = clients.map(drive);
  await sleep(seconds * 250);
  const [before, began] = [finished, performance.now()];
  await sleep(seconds * 1000);
  const rate = ((finished - before) * 1000) / (performance.now() - began);
  running = false;
  await Promise.all(driving);
  closeClients(clients);
  return rate;
}

/**
 * The latency of each reply in ms. Frames go out at a steady rate, on each client in turn, whether or not the server
 * keeps up.
 */
export async function latencies(
  clients: readonly BareWebSocket[],
  frameFor: (client: number) => Buffer,
  rate: number,
  seconds: number,
): Promise<number[]> {
  const taken: number[] = [];
  const sentAt = clients.map((client) => {
    const times: number[] = [];
    client.onReply = (payload) => {
      checkReply(payload);
      taken.push(performance.now() - (times.shift() as number));
    };
    return times;
  });
  const began = performance.now();
  const total = rate * seconds;
  for (let sent = 0; taken.length < total; await sleep(1)) {
    for (const due = Math.min(total, ((performance.now() - began) * rate) / 1000); sent < due; sent++) {
      const at = sent % clients.length;
      sentAt[at]?.push(performance.now());
      clients[at]?.socket.write(frameFor(at));
    }
  }
  return taken;
}

const EPISODE_SESSIONS = 16;

/** Plays each script once. Throws unless all pass, since failing could be quicker than passing. */
export async function episodesPerCpuSecond(
  server: ChildServer,
  url: string,
  scripts: readonly Buffer[][],
): Promise<number> {
  const clients = await openClients(url, EPISODE_SESSIONS);
  const waiting = [...scripts];
  const before = await server.cpuSeconds();
  await Promise.all(
    clients.map(async (client) => {
      for (let script = waiting.pop(); script; script = waiting.pop()) {
        let reply = "";
        for (const frame of script) reply = await client.ask(frame);
        if (JSON.parse(reply).data.reward !== 1) throw new Error(`An episode did not pass: ${reply.slice(0, 300)}`);
      }
    }),
  ).finally(() => closeClients(clients));
  return scripts.length / ((await server.cpuSeconds()) - before);
}
