import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { entriesFromChat, readTranscripts } from "../../../src/authoring/chat-file.js";
import { conversationOf } from "../../../src/authoring/conversation.js";
import { draftTask } from "../../../src/authoring/draft-task.js";
import { exportTask } from "../../../src/cli/authoring/export-task.js";
import { importChat } from "../../../src/cli/authoring/import-chat.js";
import { withScenario } from "../../../src/cli/authoring/new-tasks.js";
import { Episode } from "../../../src/episode/index.js";
import { evaluate } from "../../../src/eval/index.js";
import { parseYaml, readYaml } from "../../../src/files/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { clinic } from "../../authoring/clinic.js";
import { bikes, edit, scratch } from "../../scratch.js";
import { startRecording } from "./start-recording.js";

const user = (content) => ({ role: "user", content });
const agent = (content) => ({ role: "assistant", content });

const call = (name, args, result) => [
  { role: "assistant", content: null, tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(args) } }] },
  { role: "tool", tool_call_id: name, content: typeof result === "string" ? result : JSON.stringify(result) },
];

/** Runs a command in this process, and returns its output and exit code. */
async function run(command: () => Promise<void>) {
  const writes = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  try {
    await command();
    const [stdout, stderr] = writes.map((write) => write.mock.calls.map(([text]) => text).join(""));
    return { stdout, stderr, status: process.exitCode ?? 0 };
  } finally {
    for (const write of writes) write.mockRestore();
    process.exitCode = undefined;
  }
}

function draftFrom(folder: string, messages: unknown[]) {
  return withScenario(folder, [], async (scenario) => {
    const tools = scenario.external ? [] : (await scenario.listTools()).map(({ name }) => name);
    const conversation = conversationOf(entriesFromChat({ line: 1, value: messages.flat() }, tools));
    const { text, notes } = await draftTask(scenario, conversation, {});
    return { ...(parseYaml(text, "draft").value as object), notes };
  });
}

const VERIFY = call("verify_rider", { rider_id: "R-7" }, { verified: true });
const RENT = { rider_id: "R-7", bike_id: "B-3", days: 2 };
const RENTED = { id: "RENT-88123", ...RENT, created_at: "2025-05-05T10:00:00Z" };

const RENTING = [
  { role: "system", content: "Be kind." },
  agent("Hello! How can I help?"),
  user([{ type: "text", text: "I'd like bike B-3 for two days." }]),
  agent("Sure. Could you give me your rider number?"),
  user("It is R-7."),
  ...VERIFY,
  agent("That comes to $24. Shall I go ahead?"),
  user("Yes, please."),
  ...call("mcp__desk__rent_bike", RENT, RENTED),
  agent("Your rental is RENT-88123. Anything else?"),
  user("No, that’s all, thanks!"),
  agent("Goodbye!"),
];

const bikesWithoutFamilies = () => bikes({ "generators.ts": "export default [];" });

test("a transcript becomes a task whose user answers, and which a wrong call fails", async () => {
  const folder = bikesWithoutFamilies();
  const lines = [
    { messages: RENTING },
    { messages: [user("Rent B-9."), ...call("rent_bike", { ...RENT, bike_id: "B-9" }, RENTED)] },
    {},
  ];
  const file = join(
    scratch({ "May logs.jsonl": lines.map((line) => JSON.stringify(line)).join("\n") }),
    "May logs.jsonl",
  );
  const { stdout, stderr, status } = await run(() => importChat(file, { into: folder }));
  expect(stdout).toMatch(/bikes v1: ok\n[\s\S]*Imported 1 of 3 transcripts/);
  expect(stderr).toMatch(/logs.jsonl:2: Transcript 2 is left out. Call 1, of rent_bike, is refused on a replay/);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/logs.jsonl:3: .* not a Chat Completions transcript/)]);
  expect(readYaml(join(folder, "tasks/May-logs-1.yaml")).value).toMatchObject({
    request: "I'd like bike B-3 for two days.",
    user: { facts: [{ ask: ["rider number"], say: "It is R-7." }] },
    expect: {
      created: { rentals: [{ id: "$rentals_1", ...RENT }] },
      updated: { bikes: [{ id: "B-3", status: "out" }] },
    },
    reply: "Your rental is $rent_bike_2.id. Anything else?",
  });

  const scenario = await loadScenario(folder);
  const verdictWith = async (days: number) => {
    const episode = await Episode.start(scenario, scenario.catalog.get("bikes:May-logs-1"), { id: "e" });
    expect((await episode.say("What is your rider number?")).userMessage).toBe("It is R-7.");
    await episode.call([{ name: "verify_rider", arguments: { rider_id: "R-7" } }]);
    await episode.call([{ name: "rent_bike", arguments: { ...RENT, days } }]);
    return (await episode.finish("done")).ending.verdict;
  };
  expect([await verdictWith(2), await verdictWith(3)]).toEqual(["pass", "fail"]);
  expect((await run(() => importChat(file, { into: folder }))).stderr).toMatch(
    /Transcript 1 is left out.* exists already/,
  );
});

test.each([
  ["a list of messages", JSON.stringify(RENTING, null, 2), 1],
  ["a message to a line", RENTING.map((message) => JSON.stringify(message)).join("\r\n"), 1],
  ["a list of conversations", JSON.stringify([{ messages: RENTING }, RENTING]), 2],
])("a file with %s is read", (_, text, count) => {
  const requests = readTranscripts(join(scratch({ "a.json": text }), "a.json")).map(
    (each) => conversationOf(entriesFromChat(each, [])).request,
  );
  expect(requests).toEqual(Array(count).fill("I'd like bike B-3 for two days."));
});

test("a generated id becomes a reference to its result, and an unrelated number with the same value doesn't", async () => {
  const task = await draftFrom(clinic(["uuid", "meta"]), [
    user("Register Cy, and book room 7."),
    call("book", { patient_id: 99, room: 7 }, "Error: No patient 99"),
    call("add_patient", { name: "Cy" }, { id: 7, name: "Cy", meta: { source: "desk", request_id: "x" } }),
    call("book", { patient_id: 7, room: 7 }, { id: 1, patient_id: 7, room: 7 }),
  ]);
  expect(task.solution).toEqual([
    { tool: "book", arguments: { patient_id: 99, room: 7 }, fails: true },
    { tool: "add_patient", arguments: { name: "Cy" }, as: "add_patient_2" },
    { tool: "book", arguments: { patient_id: "$add_patient_2.id", room: 7 } },
  ]);
  expect(task.expect.created).toEqual({
    patients: [{ id: "$patients_1", name: "Cy", meta: { source: "desk" } }],
    visits: [{ id: "$visits_2", patient_id: "$patients_1", room: 7 }],
  });
  expect(task.notes).toEqual([expect.stringContaining("patients.meta.request_id")]);
});

test("a key that is not declared as generated leaves the expectation to the solution", async () => {
  const added = call("add_patient", { name: "Cy" }, { id: "a", name: "Cy" });
  const task = await draftFrom(clinic(["uuid"], {}, "  patients: { key: id }"), [user("Register Cy."), added]);
  expect([task.expect, task.notes]).toEqual([undefined, [expect.stringContaining("patients.id is not declared")]]);
});

test("a write that failed in the transcript is never expected, and results that differ get a note", async () => {
  const folder = bikesWithoutFamilies();
  const failed = draftFrom(folder, [user("Rent."), call("rent_bike", RENT, "Error: the bike is out")]);
  await expect(failed).rejects.toThrow(/was refused with .* and goes through on a replay/);
  const listed = call("list_bikes", { kind: "cargo" }, [{ id: "B-4", kind: "cargo", day_price: 99, status: "free" }]);
  expect(await draftFrom(folder, [user("Price?"), listed, agent("$99.")])).toMatchObject({
    expect: "unchanged",
    notes: [expect.stringMatching(/other results from list_bikes/), expect.stringMatching(/does nothing passes/)],
  });
  const secret = draftFrom(folder, [user("Hi"), call("verify_rider", { rider_id: "$env.HOME" }, {})]);
  await expect(secret).rejects.toThrow(/would take for a placeholder/);
});

test("what the user brings up after a closing is a later request", async () => {
  const messages = [
    user("Who am I? R-7."),
    VERIFY,
    agent("You are Ada. Anything else?"),
    user("Rent me B-3 for 2 days."),
  ];
  const task = await draftFrom(bikesWithoutFamilies(), [
    ...messages,
    call("rent_bike", RENT, RENTED),
    agent("Done. <DONE>"),
  ]);
  expect(task).toMatchObject({ user: { later: [{ say: "Rent me B-3 for 2 days." }] }, reply: "Done." });
});

test("a trial becomes a task with its generated rows, user and rules, and a failed one only when asked", async () => {
  const folder = bikes();
  const [good, bad] = ["good", "bad"].map((name) => join(folder, "..", name));
  const options = { scenarios: [folder], tasks: ["bikes:train-3", "bikes:weekend"] };
  await evaluate({ ...options, agents: ["reference"], faults: 0.6, out: good });
  await evaluate({ ...options, agents: ["idle"], out: bad });
  await expect(exportTask(good, {})).rejects.toThrow(/Choose with --task/);
  await expect(exportTask(bad, { task: "weekend" })).rejects.toThrow(/needs --all/);
  const originals = (await loadScenario(folder)).catalog;
  for (const task of ["train-3", "weekend"]) {
    expect(await run(() => exportTask(good, { task }))).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(": ok\n"),
    });
  }
  const { catalog } = await loadScenario(folder);
  for (const id of ["train-3", "weekend"]) {
    const [{ request, user, split, conduct, state }, copy] = [
      originals.get(`bikes:${id}`),
      catalog.get(`bikes:from-${id}`),
    ];
    expect(copy).toMatchObject({ request, user, split, conduct: { rules: conduct.rules } });
    expect(copy.state.snapshot.overlays).toEqual(state.snapshot.overlays);
  }
  // No generated task repeats a written one's request, so that seed now gives another.
  await run(() => expect(exportTask(good, { task: "train-3", out: "tasks/again.yaml" })).rejects.toThrow(/no longer/));
});

const post = (url: string, body: unknown) =>
  fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify(body),
  });

test("on an exclusive server, the agent URL's unused episode doesn't block the playground", async () => {
  const folder = edit(clinic([]), { "scenario.yaml": [["setup:", "exclusive: true, setup:"]] });
  const { closed, playground } = await startRecording(folder);
  const base = playground.replace("/web", "");
  const { session_id } = await (await post(`${base}/reset`, {})).json();
  const actions = [
    { type: "call_tool", tool_name: "add_patient", arguments: { name: "Cy" } },
    { type: "submit_message", content: "Done." },
  ];
  for (const action of actions) await (await post(`${base}/step?session_id=${session_id}`, { action })).text();
  expect((await closed).status).toBe(0);
  expect(readYaml(join(folder, "tasks/new.yaml")).value).toMatchObject({
    expect: { created: { patients: [{ name: "Cy" }] } },
  });
});

test("record saves an agent's calls at Ctrl-C, without those that never reached a tool, and checks the task", async () => {
  const folder = bikesWithoutFamilies();
  const { child, closed, agentUrl } = await startRecording(folder);
  for (const [name, args] of [
    ["verify_rider", { rider_id: "R-7" }],
    ["rent_bike", { days: "two" }],
    ["rent_bike", RENT],
  ]) {
    await (
      await post(agentUrl, { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } })
    ).text();
  }
  expect(existsSync(join(folder, "tasks/new.yaml"))).toBe(false);
  child.kill("SIGINT");
  expect(await closed).toMatchObject({ status: 0, output: expect.stringContaining("bikes v1: ok") });
  expect(readYaml(join(folder, "tasks/new.yaml")).value).toMatchObject({
    expect: { created: { rentals: [RENT] } },
    solution: [{ tool: "verify_rider" }, { tool: "rent_bike", arguments: RENT }],
  });
});
