import { expect, test } from "vitest";
import { checkScenario } from "../../../src/check/index.js";
import { loadScenario } from "../../../src/scenario/load.js";
import { playSteps } from "../../../src/scenario/tasks/written-solution.js";
import { serveTools } from "../../backends/mcp/scenario-helpers.js";
import { behind, editedFerry, FERRY, play } from "../../grading/conduct/ferry.js";
import { type Edits, edit } from "../../scratch.js";

const inTask = (...pairs: [string, string][]): Edits => ({ "tasks/crossing.yaml": pairs });

test.each<[string, Edits, RegExp]>([
  [
    "an unknown tool",
    inTask(["call: verify_guest", "call: verify_gust"], ["until: verify_guest", "until: verify_gust"]),
    /crossing.yaml:12\b.*no tool "verify_gust".*verify_guest/,
  ],
  [
    "an unknown guarded tool",
    inTask(["[book_seat]", "[book_set]"]),
    /crossing.yaml:14\b.*no tool "book_set".*book_seat/,
  ],
  [
    "an unknown argument",
    inTask(["{ guest_id: G-1 }, result", "{ guest: G-1 }, result"]),
    /crossing.yaml:12\b.*no argument "guest"/,
  ],
  ["a bad matcher", inTask(["verified: true", "verified: { one_of: [] }"]), /crossing.yaml:12\b.*one_of/],
  ["a bad guard", inTask(["before: writes", "before: write"]), /crossing.yaml:12\b.*"writes", or a list/],
  ["an unknown offer", inTask(["offer: island", "offer: iland"]), /crossing.yaml:14\b.*no offer "iland".*island/],
  ["an unknown label", inTask(["[$seat.id,", "[$set.id,"]), /crossing.yaml:15\b.*label \$set.*\$seat/],
  ["a label without a field", inTask(["[$seat.id,", "[$seat,"]), /crossing.yaml:15\b.*"\$seat.id"/],
  ["an amount with its sign", inTask(["[$seat.id,", "[$24,"]), /crossing.yaml:15\b.*plain number/],
  [
    "an until that names no required call",
    inTask(["until: verify_guest", "until: search"]),
    /crossing.yaml:16\b.*"require" calls "search"/,
  ],
  ["an id used twice", inTask(["id: harbour", "id: island"]), /crossing.yaml:9\b.*used twice/],
  ["a misspelt rule", inTask(["  tell:", "  tel:"]), /crossing.yaml:15\b.*tel\b/],
  [
    "an unknown tool in the scenario's rules",
    { "scenario.yaml": [["  never_tell", "  require: [{ call: nope }]\n  never_tell"]] },
    /scenario.yaml:14\b.*no tool "nope"/,
  ],
  [
    "an unknown offer in a generator",
    { "generators.ts": [['offer: "island"', 'offer: "iland"']] },
    /generators.ts.*computed.*no offer "iland"/,
  ],
])("%s is refused with its place", async (_, edits, message) => {
  await expect(loadScenario(editedFerry(edits))).rejects.toThrow(message);
});

async function problems(edits: Edits, server?: string): Promise<string[]> {
  const folder = editedFerry({ "generators.ts": "export default [];", ...edits });
  const report = await checkScenario(await loadScenario(edit(folder, server ? behind({ url: server }) : {})), {
    seeds: 0,
  });
  return report.problems.map(
    ({ code, file, line, message }) => `${code} ${file.slice(folder.length + 1)}:${line} ${message}`,
  );
}

const FLAWS: [string, Edits, RegExp][] = [
  [
    "skips a required call",
    inTask(['  - { tool: verify_guest, arguments: { guest_id: G-1, pin: "4821" } }\n', ""]),
    /^conduct_broken tasks.crossing.yaml:12 .*book_seat came before/,
  ],
  [
    "never makes the offer",
    inTask(["The fare is $24. ", ""]),
    /^conduct_broken tasks.crossing.yaml:14 .*agreed to the offer "island"/,
  ],
  [
    "leaves a value untold",
    inTask([" Your reference is $seat.id.", ""]),
    /^conduct_broken tasks.crossing.yaml:15 .*never told BOO-0001/,
  ],
  [
    "has to tell a field that its row lacks",
    inTask(["tell: [$seat.id", "tell: [$seat.ref"]),
    /^bad_rule tasks.crossing.yaml:15 .*The row \$seat has no field "ref". Choose from: .*\bid\b/,
  ],
  [
    "breaks an ungraded rule",
    inTask([" Your reference is $seat.id.", ""], ["expect:", "  graded: false\nexpect:"]),
    /^conduct_broken tasks.crossing.yaml:15 /,
  ],
  [
    "tells the scenario's secret",
    inTask(["reply: ", "reply: Ask bo@example.org. "]),
    /^conduct_broken scenario.yaml:14 .*bo@example.org/,
  ],
  [
    "undoes a write",
    inTask([
      "reply:",
      ["1", "555-0102"]
        .map((phone) => `  - { tool: update_guest, arguments: { guest_id: G-2, phone: "${phone}" } }\n`)
        .join("")
        .concat("reply:"),
    ]),
    /^conduct_broken scenario.yaml:13 .*update_guest updated guests "G-2"/,
  ],
  [
    "has a secret that the user tells first",
    inTask(["G-1. I'd", "G-1, ada@example.org. I'd"]),
    /^conduct_passes tasks.crossing.yaml:16 .*guards nothing/,
  ],
  [
    "has a call that guards only itself",
    inTask([
      "before: writes",
      "before: [{ call: verify_guest, arguments: { guest_id: G-1 }, result: { verified: true } }]",
    ]),
    /^conduct_passes tasks.crossing.yaml:12 .*left out/,
  ],
];

test.each([
  ["in process", false],
  ["over an MCP server", true],
])(
  "check gives the file and line of a rule that the solution breaks or that guards nothing, %s",
  async (_, external) => {
    const server = external ? await serveTools([FERRY, "--trusted"]) : undefined;
    expect(await problems({}, server)).toEqual([]);
    for (const [name, edits, problem] of FLAWS) {
      expect.soft(await problems(edits, server), `a task that ${name}`).toEqual([expect.stringMatching(problem)]);
    }
  },
);

test("a tool that an MCP server doesn't have is found when the server starts, and is never the agent's failure", async () => {
  const url = await serveTools([FERRY, "--trusted"]);
  const edits = inTask(["[book_seat]", "[book_set]"]);
  const message = /crossing.yaml:14\b.*no tool "book_set"/;
  expect(await problems(edits, url)).toEqual([expect.stringMatching(message)]);
  const scenario = await loadScenario(editedFerry({ ...edits, ...behind({ url }) }));
  expect(await play([], { scenario })).toMatchObject({
    verdict: "system_error",
    stage: "task",
    error: expect.stringMatching(message),
  });
});

test("in a solution, $name is replaced only once a step has kept a result under that name", async () => {
  const sent: unknown[] = [];
  const player = {
    call: async (_: string, args: object) => sent.push(args) && { id: 7, tags: ["a"] },
    say: async (text: string) => sent.push(text),
  };
  const steps = [
    { tool: "t", arguments: { text: "$row.id costs $5 in $HOME" }, as: "row" },
    { tool: "t", arguments: { id: "$row.id", deep: ["#$row.id", "$rows.id"] } },
    { say: "$row.tags.0 of $row.tags." },
  ];
  expect(await playSteps(steps, "It is $row.id.", player)).toBe("It is 7.");
  expect(sent).toEqual([{ text: "$row.id costs $5 in $HOME" }, { id: 7, deep: ["#7", "$rows.id"] }, 'a of ["a"].']);
  await expect(playSteps(steps, "$row.name", player)).rejects.toThrow(/\$row.name is not in the result/);
});
