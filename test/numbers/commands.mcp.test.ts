import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { decodeHead, decodeTrial } from "../../src/runs/trials/line.js";
import { afterstate, MAIN } from "../cli/run-cli.js";
import { mockEndpoint } from "../models/mock-endpoint.js";
import { edit, scratchFolder } from "../scratch.js";
import { ADA, BOB, bank, echoing, paying, rpc, started } from "./bank.js";

test("afterstate tools keeps the digits on its standard input", async () => {
  const child = started(MAIN, "tools", echoing());
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params: hello })}\n`);
  await once(child.stdout, "data");
  child.stdin.write(`${rpc(`{"any":[${ADA}]}`)}\n`);
  expect(String((await once(child.stdout, "data"))[0])).toContain(`[${ADA}]`);
});

test("a run keeps the digits in its files, its views, its exports and when it is graded again", async () => {
  const folder = bank(undefined, { "scenario.yaml": [["accounts: { key: id", 'accounts: { ignore: ["*"], key: id']] });
  const [run, again] = [join(scratchFolder(), "run"), join(scratchFolder(), "again")];
  const model = await mockEndpoint([{ calls: [{ name: "pay", arguments: paying(BOB) }] }, "Paid."]);
  onTestFinished(() => model.close());
  const agent = ["--model", "local/m", "--base-url", model.url, "--no-preflight"];
  const played = await afterstate("eval", folder, "--task", "bank:written", ...agent, "--out", run);
  expect(played.status, played.stderr).toBe(0);
  expect(played.stderr).toMatch(/scenario.yaml:9: tables.accounts.ignore: .*"ignore: true"/);
  const line = readFileSync(join(run, "trials.jsonl"), "utf8");
  expect(line).toContain(`"actual":${BOB}`);
  expect(JSON.parse(line).verdict).toBe("fail");
  expect(readFileSync(join(run, "manifest.json"), "utf8")).toContain('"maximum": 9223372036854775807');

  edit(folder, { "tasks/written.yaml": [[`payments: [{ account: ${ADA}`, `payments: [{ account: !!int ${BOB}`]] });
  const page = join(scratchFolder(), "report.html");
  const [shown, exported] = await Promise.all([
    afterstate("show", run),
    afterstate("export", run, "--format", "chat", "--all", "--object-arguments"),
    afterstate("report", run, "--html", page),
    afterstate("regrade", run, "--out", again),
  ]);
  expect(shown.stdout).toContain(`account is ${BOB}, expected`);
  expect(exported.stdout).toContain(`"arguments":${paying(BOB)}`);
  expect(readFileSync(page, "utf8")).toContain(`"actual":${BOB}`);
  expect(JSON.parse(readFileSync(join(again, "trials.jsonl"), "utf8")).verdict).toBe("pass");

  // As a program that prints doubles with 17 digits would save it.
  const resaved = Buffer.from(line.replace('"reward":0', '"reward":0.10000000000000001'));
  expect([decodeHead(resaved), decodeTrial(resaved)]).toMatchObject([
    { trial: { reward: 0.1 } },
    { trial: { reward: 0.1 } },
  ]);
});
