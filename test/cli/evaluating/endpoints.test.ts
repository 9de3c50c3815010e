import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { doctor } from "../../../src/cli/evaluating/doctor.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { access, deskServer } from "../../client/desk-server.js";
import {
  captured,
  competent,
  DESK,
  endpoint,
  entry,
  file,
  manifestOf,
  note,
  refusal,
  runEval,
} from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";
import { afterstate } from "../run-cli.js";

const MILK = { task: ["desk:milk"] };
const OVERFLOW = refusal(400, "The maximum context length is 8 tokens.");

it.each([
  [OVERFLOW, /With the prompt of desk: .*don't fit the model.*length is 8 tokens/],
  [refusal(400, "No.", "content_filter"), /With the prompt of desk: .*content filter/],
  [refusal(400, "Invalid schema for add_note.", "invalid_function_parameters"), /With the prompt of desk: .*add_note/],
])("the preflight sends the scenario's own prompt and tools, and stops at %j", async (reply, message) => {
  const isReal = ({ body }) => body.messages[0].role === "system" && JSON.stringify(body.tools).includes("add_note");
  const mock = await endpoint((request) => (isReal(request) ? reply : competent(request)));
  const out = join(scratchFolder(), "run");
  await expect(runEval({ ...MILK, out, preflight: true }, { models: [entry(mock)] })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
  const examined = await captured(() => doctor([DESK], { model: ["local/mock"], baseUrl: mock.url }));
  expect(examined).toMatchObject({ status: 1, stdout: expect.stringMatching(message) });
});

describe("a model that takes tools only over Responses", () => {
  const picky = () =>
    endpoint(({ path, body }) => {
      if (!path.endsWith("/responses")) return refusal(400, "To use function tools, use /v1/responses.");
      const call = { type: "function_call", call_id: "c", ...note("milk") };
      const done = { type: "message", content: [{ text: "<DONE>" }] };
      return { body: { output: [body.input.at(-1).role === "user" ? call : done] } };
    });

  it("is moved there by the preflight, on record, and stays there on resume", async () => {
    const mock = await picky();
    const [flags, config] = [{ ...MILK, preflight: true }, { models: [entry(mock)] }];
    const { out, lines, stderr } = await runEval(flags, config);
    expect(lines).toMatchObject([{ verdict: "pass" }]);
    expect(stderr).toContain("using the Responses API");
    expect(manifestOf(out).models[0].settings).toMatchObject({ api: "responses", url: `${mock.url}/responses` });
    expect((await runEval({ ...flags, out, resume: true }, config)).status).toBe(0);
  });

  it("is moved there without a preflight, and its trials and the report say so", async () => {
    const { lines, report } = await runEval({ ...MILK, repeat: 3 }, { models: [entry(await picky())] });
    expect(lines).toMatchObject(Array(3).fill({ verdict: "pass", flags: ["switched_api"] }));
    expect(report.notices).toEqual([expect.stringContaining("3 trials used the Responses API")]);
  });

  it("goes there at once with --api", async () => {
    const mock = await picky();
    const { report } = await runEval({ ...MILK, model: ["local/mock"], baseUrl: mock.url, api: "responses" });
    expect([report.models[0].passed, report.notices]).toEqual([1, []]);
    expect(mock.requests.map(({ path }) => path)).toEqual(["/v1/responses", "/v1/responses"]);
  });

  it.each([{ api: "chat" }, { seed: 1 }])("is not moved against the setting %j", async (setting) => {
    const config = { models: [entry(await picky(), setting)] };
    await expect(runEval({ ...MILK, preflight: true }, config)).rejects.toThrow(/--api responses/);
  });
});

it("shows a set-up notice and the provider's message in the terminal, the JSON and the page, also after regrade", async () => {
  const mock = await endpoint(({ body }) =>
    body.messages.length > 2 ? OVERFLOW : { calls: [{ name: "list_notes" }] },
  );
  const { out, report } = await runEval({ ...MILK, repeat: 2 }, { models: [entry(mock)] });
  const notice = "2 of 2 trials failed when the context overflowed";
  expect(report.notices).toEqual([expect.stringContaining(notice)]);
  const [again, page] = ["again", "report.html"].map((name) => join(scratchFolder(), name));
  const [regraded] = await Promise.all([
    afterstate("regrade", out, "--out", again),
    afterstate("report", out, "--html", page),
  ]);
  expect(regraded.stdout.replace(/\s+/g, " ")).toContain(notice);
  expect(readFileSync(page, "utf8")).toContain(notice);
  expect((await afterstate("show", again, "desk:milk")).stdout).toContain("length is 8 tokens");
});

describe("a model whose endpoint sends numbers as text", () => {
  const CALL = { calls: [{ name: "add_note", arguments: { text: "milk", size: "2" } }] };
  const sloppy = () => endpoint(({ body }) => (body.messages.length > 2 ? "<DONE>" : CALL));

  /** The desk, whose `add_note` also takes an integer. */
  function sizedDesk(): string {
    const dir = join(scratchFolder(), "desk");
    cpSync(DESK, dir, { recursive: true });
    const tools = readFileSync(join(dir, "tools.ts"), "utf8")
      .replace("input: z.object({ text: z.string() })", "input: z.object({ text: z.string(), size: z.int() })")
      .replace(
        "(note, { world }) => world.table(notes).create(note)",
        "({ text }, { world }) => world.table(notes).create({ text })",
      );
    file("tools.ts", tools, dir);
    return dir;
  }

  async function served(scenario) {
    vi.stubEnv("AFTERSTATE_ADMIN_TOKEN", access.adminToken);
    onTestFinished(() => void vi.unstubAllEnvs());
    return (await deskServer({ scenarios: [scenario] })).url;
  }

  it("fails, with a notice that names coerce_arguments", async () => {
    const { lines, report } = await runEval(MILK, { models: [entry(await sloppy())] }, [sizedDesk()]);
    expect(lines).toMatchObject([{ verdict: "fail", flags: ["mistyped_arguments"] }]);
    expect(report.notices).toEqual([expect.stringContaining("coerce_arguments: true")]);
  });

  it.each([false, true])("passes with that setting, which is on record (on a server: %s)", async (remote) => {
    const dir = sizedDesk();
    const envUrl = remote ? await served(await loadScenario(dir)) : undefined;
    const models = [entry(await sloppy(), { coerce_arguments: true })];
    const { lines, out } = await runEval({ ...MILK, envUrl }, { models }, remote ? [] : [dir]);
    expect(lines).toMatchObject([{ verdict: "pass", flags: ["coerced_arguments"] }]);
    expect(manifestOf(out).models[0].settings.coerce_arguments).toBe(true);
  });

  it("is refused that setting on a benchmark, before any request", async () => {
    const desk = await loadScenario(DESK);
    const envUrl = await served(Object.create(desk, { rules: { value: { ...desk.rules, evaluationOnly: true } } }));
    const mock = await sloppy();
    const config = { models: [entry(mock, { coerce_arguments: true })] };
    await expect(runEval({ ...MILK, envUrl, preflight: true }, config, [])).rejects.toThrow(
      /Leave out coerce_arguments/,
    );
    expect(mock.requests).toEqual([]);
  });
});
