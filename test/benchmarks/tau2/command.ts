import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { MAIN } from "../../cli/run-cli.js";
import type { MockReply, MockRequest } from "../../models/mock-endpoint.js";
import { DATA, DOMAINS, PYTHONPATH, RENT } from "./small-domains.js";

/** The command line on the small domains, in a folder that lasts as long as the test file. */
export function commandLine() {
  const folder = mkdtempSync(join(tmpdir(), "afterstate-test-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const env = {
    PATH: process.env.PATH,
    PYTHONPATH,
    XDG_CACHE_HOME: folder,
    TAU2_DATA: DATA,
    TAU2_DOMAINS: DOMAINS.join(),
  };
  const run = (...args: string[]) =>
    new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
      execFile(process.execPath, [MAIN, ...args], { env, cwd: folder }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  async function serve(...args: string[]) {
    const child = spawn(process.execPath, [MAIN, "serve", ...args, "--port", "0"], {
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const url = /http:\S+/.exec(String((await once(child.stdout, "data"))[0]))?.[0] ?? "";
    return { url, stop: () => child.kill("SIGINT") && once(child, "exit") };
  }
  return { folder, env, run, serve };
}

/** The user of `lockers/rent`: it asks, closes the door when it has a locker, and leaves. */
export function renter({ body: { messages } }: MockRequest): MockReply {
  const last = messages.at(-1);
  if (last.role === "tool") return "Thanks. ###STOP###";
  return messages.length === 2
    ? "A locker, please."
    : { calls: [{ name: "close_door", arguments: { locker_id: "L2" } }] };
}

/** An agent that rents for so many hours, and tells the price beside its call. */
export const renting =
  (hours: number) =>
  ({ body: { messages } }: MockRequest): MockReply =>
    messages.at(-1).role === "tool"
      ? "It is yours."
      : { text: "That is 4.50.", calls: [{ name: "rent", arguments: { ...RENT, hours } }] };
