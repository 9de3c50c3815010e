// Runs `tb infer` and `afterstate eval` on one ThinkingBox config whose three models are a recording endpoint, and
// compares every request that they make.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual as equal, parseArgs, promisify } from "node:util";
import { stringify } from "yaml";
import { type MockReply, type MockRequest, mockEndpoint } from "../../test/models/mock-endpoint.js";
import { CLI } from "../rig/child.js";
import { reportCheck } from "../rig/results.js";
import { DATA, PYTHON, PYTHON_ENV, startOriginal } from "./original.js";
import { type Call, recordingsOf } from "./recording.js";
import { leavingScripts, plainScripts, RUBRIC_TASK, SAMPLE, type Script } from "./scripts.js";

type Role = "agent" | "user" | "judge";

const { values } = parseArgs({ options: { recordings: { type: "string" } } });
const folder = mkdtempSync(join(tmpdir(), "afterstate-conversations-"));
const recordings = await recordingsOf([...SAMPLE, RUBRIC_TASK], values.recordings ?? join(folder, "recordings.jsonl"));
const original = await startOriginal();

function golden(uid: string): readonly Call[] {
  const recording = recordings.find((each) => each.uid === uid);
  return recording?.calls.slice(0, recording.plays.golden.length) ?? [];
}

const run = promisify(execFile);
const tb = (...args: string[]): Promise<{ stdout: string }> =>
  run(PYTHON, ["-m", "thinkingbox.cli.main", ...args], { env: PYTHON_ENV });

/** Null, absent and empty mean the same to an endpoint, and so does the spacing of a call's arguments. */
function comparableRequest({ body, headers }: MockRequest): unknown {
  const text = JSON.stringify({ ...body, authorization: headers.authorization });
  return JSON.parse(text, (key, value) => {
    if (key === "arguments" && typeof value === "string") return JSON.parse(value);
    return ["content", "seed"].includes(key) && !value ? undefined : value;
  });
}

/** Plays the scripts in order through one program, and gives each episode's requests. */
async function record(scripts: readonly Script[], settings: object, program: (config: string) => Promise<unknown>) {
  const episodes: { role: Role; request: unknown }[][] = [];
  const requestsBy = (role: Role): number => episodes.at(-1)?.filter((each) => each.role === role).length ?? 0;
  const endpoint = await mockEndpoint((request): MockReply => {
    const role: Role = request.body.model;
    if (role === "agent" && requestsBy(role) === (scripts[episodes.length - 1]?.agent.length ?? 0)) episodes.push([]);
    const reply = scripts[episodes.length - 1]?.[role]?.[requestsBy(role)] ?? "Yes";
    episodes.at(-1)?.push({ role, request: comparableRequest(request) });
    return reply;
  });
  const model = (deployment: Role, more: object = {}): object => {
    const credential = { type: "api-key", api_key: `key-of-${deployment}` };
    return { type: "aoai", deployment, endpoint_url: `${endpoint.url}/chat/completions`, credential, ...more };
  };
  const config = {
    mcp_proxy: { endpoint_url: original.url, timeout: 900 },
    orchestrator: { type: "thinkingbox", agent_model: model("agent", { is_reasoning: true, reasoning_effort: "low" }) },
    user_model: model("user", { temperature: 0.3 }),
    judge_model: model("judge", { temperature: 0, seed: 42, max_completion_tokens: 128 }),
    ...settings,
  };
  writeFileSync(join(folder, "config.yaml"), stringify(config));
  // Both programs exit with an error when an episode ends in one, as one here must.
  await program(join(folder, "config.yaml")).catch((error) => episodes.length > 0 || Promise.reject(error));
  await endpoint.close();
  return episodes;
}

function endingIn(file: string, uid: string): string {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  const result = lines.map((line) => JSON.parse(line)).find((line) => line.uid === uid);
  return result.is_system_error
    ? "system_error"
    : `${result.test_result.result ? "pass" : "fail"} ${result.finish_reason}`;
}

async function compare(name: string, scripts: readonly Script[], settings: object): Promise<void> {
  const path = (suffix: string): string => join(folder, `${name}-${suffix}`);
  const [list, out, theirLines, ourLines] = [path("list.yaml"), path("run"), path("tb.jsonl"), path("export.jsonl")];
  writeFileSync(list, stringify(scripts.map(({ uid }) => uid)));
  const theirs = await record(scripts, settings, (config) =>
    tb(
      "infer",
      "-c",
      config,
      "--dataset",
      join(DATA, "dataset"),
      "--agent",
      "think",
      "--test-list",
      list,
      "--batch-size",
      "1",
      "--output",
      theirLines,
    ),
  );
  const serial = ["--concurrency", "1", "--attempts", "1", "--no-preflight"];
  const ours = await record(scripts, settings, (config) =>
    run(process.execPath, [
      CLI,
      "eval",
      "thinkingbox",
      "--config",
      config,
      "--test-list",
      list,
      "--out",
      out,
      ...serial,
    ]),
  );
  const exported = await run(process.execPath, [CLI, "export", out, "--format", "thinkingbox"], { maxBuffer: 2 ** 28 });
  writeFileSync(ourLines, exported.stdout);

  for (const [index, { shows, uid, ends }] of scripts.entries()) {
    const [wanted = [], made = []] = [theirs[index], ours[index]];
    const endings = [theirLines, ourLines].map((file) => endingIn(file, uid));
    const same = wanted.length > 0 && equal(wanted, made);
    const counts = ["agent", "user", "judge"].map(
      (role) => `${wanted.filter((each) => each.role === role).length} ${role}`,
    );
    reportCheck(
      same && endings.every((ending) => ending === ends),
      `${shows}: ${counts.join(", ")} requests; ${[...new Set(endings)].join(" against ")}`,
    );
    if (!same) writeFileSync(path(`${index}.json`), JSON.stringify({ wanted, made }));
  }
  const figures = async (file: string): Promise<unknown> => (await tb("agg", file)).stdout.match(/^.*pass[@^ -].*$/gim);
  const [theirFigures, ourFigures] = await Promise.all([theirLines, ourLines].map(figures));
  reportCheck(
    theirFigures !== null && equal(theirFigures, ourFigures),
    `tb agg reads the same from the export: ${ourFigures}`,
  );
}

await compare("plain", plainScripts(golden), {});
await compare("leaving", leavingScripts(golden), { judge_type: "motivation", user_can_end_conversation: true });
await original.close();
if (process.exitCode) console.log(`The requests that differ are in ${folder}.`);
else rmSync(folder, { recursive: true });
