import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { compare } from "../../../src/cli/reading/compare.js";
import { access, deskServer } from "../../client/desk-server.js";
import { captured, competent, DESK, endpoint, entry, file, manifestOf, runEval } from "../../eval/desk.js";
import { edit, lending, scratch, scratchFolder } from "../../scratch.js";

const MILK = { task: ["desk:milk"] };
const systemOf = ({ body }) => body.messages.filter(({ role }) => role === "system").map(({ content }) => content);

/** An agent's endpoint, and the system messages of each request to it. */
async function listener() {
  const seen: string[][] = [];
  const mock = await endpoint((request) => {
    seen.push(systemOf(request));
    return competent(request);
  });
  return { mock, seen };
}

function desk(): string {
  const folder = scratch({}, "desk");
  cpSync(DESK, folder, { recursive: true });
  return folder;
}

const compared = async (a, b, flags = {}) => (await captured(() => compare(a.out, b?.out, flags))).stdout;
const promptDifferences = async (a, b?) =>
  JSON.parse(await compared(a, b, { json: true })).comparisons[0].prompt_differences;
const changedLines = ({ diff }) => diff.filter((line) => /^[-+]./.test(line));

test("the team's prompt opens the one system message: in the preflight, in process and on a server", async () => {
  const { mock, seen } = await listener();
  const flags = { ...MILK, instructions: file("prompt.md", "\ufeffYou are Ada.\r\nBe brief.\r\n") };
  const local = await runEval({ ...flags, preflight: true }, { models: [entry(mock)] });
  vi.stubEnv("AFTERSTATE_ADMIN_TOKEN", access.adminToken);
  const remote = await runEval({ ...flags, envUrl: (await deskServer()).url }, { models: [entry(mock)] }, []);
  const ofDesk = seen.filter((messages) => messages.join().includes("You keep notes"));
  expect(ofDesk).toHaveLength(1 + 2 + 2);
  for (const messages of ofDesk)
    expect(messages).toEqual([expect.stringMatching(/^You are Ada\.\nBe brief\.\n\nYou keep/)]);
  for (const { out, lines } of [local, remote]) {
    const { models, prompts } = manifestOf(out);
    expect(models[0].instructions).toBe("You are Ada.\nBe brief.");
    expect([lines[0].verdict, lines[0].prompts.map((key) => prompts[key])]).toEqual(["pass", ofDesk[1]]);
  }
});

test("an agent program finds it in AFTERSTATE_INSTRUCTIONS", async () => {
  const agentCommand = `node -e "process.exit(+!process.env.AFTERSTATE_INSTRUCTIONS.startsWith('You are Ada.'))"`;
  const { lines } = await runEval({ task: ["desk:nothing"], agentCommand, instructions: file("p.md", "You are Ada.") });
  expect(lines[0].verdict).toBe("pass");
  expect(lines[0].finish_reason).not.toBe("agent_crash");
});

test("the flag wins over a model's file, and that over the eval section's; paths start at the config", async () => {
  const { mock } = await listener();
  const dir = scratchFolder();
  for (const name of ["own", "shared", "flag"]) file(`${name}.md`, name, dir);
  const models = [entry(mock, { label: "a", instructions_file: "own.md" }), entry(mock, { label: "b" })];
  const config = file("config.json", { models, eval: { instructions_file: "shared.md" } }, dir);
  const given = ({ out }) => manifestOf(out).models.map(({ instructions }) => instructions);
  const run = await runEval({ ...MILK, config });
  expect(given(run)).toEqual(["own", "shared"]);
  expect((await promptDifferences(run)).map(changedLines)).toEqual([["-own", "+shared"]]);
  expect(given(await runEval({ ...MILK, config, instructions: join(dir, "flag.md") }))).toEqual(["flag", "flag"]);
});

test("a prompt that is missing, empty, no text or for the judge stops the run before any request or folder", async () => {
  const { mock, seen } = await listener();
  const dir = edit(scratchFolder(), { "empty.md": " \n", "prompt.docx": Uint8Array.of(0x50, 0x4b, 0, 0xff) });
  const out = join(dir, "run");
  const cases = [
    [{ instructions: join(dir, "nope.md") }, {}, "nope.md: There is no such file."],
    [{ instructions: dir }, {}, "This is a folder"],
    [{ instructions: "" }, {}, "--instructions needs the name of a file."],
    [{ instructions: join(dir, "empty.md") }, {}, "empty.md: This prompt is empty."],
    [{ instructions: join(dir, "prompt.docx") }, {}, "This is not UTF-8 text."],
    [{}, { models: [entry(mock, { instructions_file: "nope.md" })] }, "nope.md: There is no such file."],
    [{}, { judge: entry(mock, { instructions_file: "p.md" }) }, 'Unknown key "instructions_file"'],
  ] as const;
  for (const [flags, config, message] of cases) {
    const running = runEval({ ...MILK, ...flags, preflight: true, out }, { models: [entry(mock)], ...config });
    await expect(running).rejects.toMatchObject({ name: "InputError", message: expect.stringContaining(message) });
  }
  expect([seen, existsSync(out)]).toEqual([[], false]);
});

test("a resumed run may move its prompt, but not change or drop it", async () => {
  const flags = { ...MILK, agent: ["idle"], resume: true };
  const { out } = await runEval({ ...flags, instructions: file("a.md", "One.") });
  expect((await runEval({ ...flags, out, instructions: file("b.md", "One.\n") })).lines).toHaveLength(1);
  await expect(runEval({ ...flags, out, instructions: file("a.md", "Two.") })).rejects.toThrow('"One." → "Two."');
  await expect(runEval({ ...flags, out })).rejects.toThrow("instructions");
});

test("every changed line is shown whole, in the terminal, Markdown and JSON, for a file inside the scenario too", async () => {
  const folder = desk();
  const rules = Array.from({ length: 60 }, (_, at) => `Rule ${at}. ${"Take care. ".repeat(20)}End ${at}.`);
  const changed = rules.map((rule, at) => (at % 29 ? rule : `${rule} Or not.`)).concat("```", "<b>@all</b>\x1b[2J");
  const runs = [];
  for (const lines of [rules, changed]) {
    const instructions = file("prompt.md", lines.join("\n"), folder);
    runs.push(await runEval({ agent: ["idle"], skipJudged: true, split: "test", instructions }, undefined, [folder]));
  }
  const [a, b] = runs;
  const wanted = [0, 29, 58].flatMap((at) => [`-${rules[at]}`, `+${changed[at]}`]);
  const [difference, ...others] = await promptDifferences(a, b);
  expect(others).toEqual([]);
  expect(changedLines(difference)).toEqual([...wanted, "+```", "+<b>@all</b>\x1b[2J"]);
  expect(difference).toMatchObject({ scenarios: ["desk"], tasks: 3, a: expect.stringContaining(rules.join("\n")) });
  const [terminal, markdown] = [await compared(a, b), await compared(a, b, { markdown: true })];
  for (const line of wanted) for (const text of [terminal, markdown]) expect(text).toContain(`${line}\n`);
  expect(terminal + markdown).not.toMatch(/not of the same tasks|[^\P{Cc}\n]/u);
  expect(markdown).toMatch(/\n````diff\n[^`]*\+```\n\+<b>@all<\/b>\n[^`]*\n````\n/);
});

test("a scenario's own instructions may change between runs, and nothing else of it", async () => {
  const folder = desk();
  const play = () => runEval({ ...MILK, agent: ["idle"] }, undefined, [folder]);
  const before = await play();
  edit(folder, {
    "scenario.yaml": [["instructions: You keep notes for people.", "instructions_file: p.md"]],
    "p.md": "Scribe.",
  });
  const after = await play();
  expect((await promptDifferences(before, after)).map(changedLines)).toEqual([
    ["-You keep notes for people.", "+Scribe."],
  ]);
  edit(folder, { "scenario.yaml": [["max_turns: 6", "max_turns: 7"]] });
  await expect(compared(after, await play())).rejects.toThrow("the content of scenario desk differs");
  edit(folder, {
    "scenario.yaml": [["max_turns: 7", "max_turns: 6"]],
    "tasks/milk.yaml": [["[{ text: milk }]", "[{ text: oat }]"]],
  });
  await expect(compared(after, await play())).rejects.toThrow("the content of scenario desk differs");
});

test("a prompt that only some tasks get is named with their number", async () => {
  const folder = lending();
  const play = () => runEval({ agent: ["idle"], level: [0, 1], limit: 2 }, undefined, [folder]);
  const before = await play();
  edit(folder, { "instructions.md": "Level 0 alone." });
  const [difference, ...others] = await promptDifferences(before, await play());
  expect([difference.tasks, before.lines.length, others]).toEqual([2, 4, []]);
  expect(difference.diff).toContain("+Level 0 alone.");
});
