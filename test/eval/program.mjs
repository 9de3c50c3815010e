// An agent program that behaves as its first argument says. It writes what it finds to the file in its second.
import { spawn } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";

const [manner, report] = process.argv.slice(2);
const url = process.env.AFTERSTATE_MCP_URL;
const call = (name, args) =>
  fetch(url, {
    method: "POST",
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });

const found = { env: process.env, cwd: process.cwd(), files: readdirSync("."), pids: [process.pid], statuses: [] };
await call("add_note", { text: process.env.AFTERSTATE_TASK.slice(5) });
if (manner === "look") {
  for (const path of ["/reset", "/fork", "/state", "/mcp", "/agent"])
    found.statuses.push((await fetch(new URL(path, url), { method: "POST" })).status);
}
if (manner === "hang") {
  process.on("SIGTERM", () => {});
  for (const detached of [false, true]) found.pids.push(spawn("sleep", ["600"], { detached, stdio: "ignore" }).pid);
}
if (manner === "finish") await call("finish_task", { text: "Noted." });
if (report) writeFileSync(report, JSON.stringify(found));
console.error(`last words at ${url}`);
if (/^\d+$/.test(manner)) process.exit(Number(manner));
