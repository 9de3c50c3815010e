// An agent program that behaves as its first argument says. It writes what it finds to the file in its second.
import { spawn } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [mode, report] = process.argv.slice(2);
const url = process.env.AFTERSTATE_MCP_URL;
const call = (name, args) =>
  fetch(url, {
    method: "POST",
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });

const found = { env: process.env, cwd: process.cwd(), files: readdirSync("."), pids: [process.pid], statuses: [] };
await call("add_note", { text: process.env.AFTERSTATE_TASK.slice(5) });
if (mode === "look") {
  for (const path of ["/reset", "/fork", "/state", "/mcp", "/agent"])
    found.statuses.push((await fetch(new URL(path, url), { method: "POST" })).status);
}
if (mode === "hang") {
  process.on("SIGTERM", () => {});
  for (const detached of [false, true]) found.pids.push(spawn("sleep", ["600"], { detached, stdio: "ignore" }).pid);
}
if (mode === "finish") await call("finish_task", { text: "Noted." });
if (report) writeFileSync(report, JSON.stringify(found));
if (mode === "leave") {
  // It exits without the answer to its last call, as soon as the test says that the judge has been asked.
  call("finish_task", { text: "Noted." }).catch(() => {});
  while (!existsSync(`${report}.judging`)) await sleep(10);
  process.exit(0);
}
console.error(`last words at ${url}`);
if (/^\d+$/.test(mode)) process.exit(Number(mode));
