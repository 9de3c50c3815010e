// Plays every task five ways through the original and through afterstate's WebSocket, and compares all that comes back.
import { isDeepStrictEqual as equal, parseArgs } from "node:util";
import { isJsonObject, listOf } from "../../src/world/index.js";
import { CheckTally, reportCheck } from "../rig/results.js";
import { startAfterstate } from "./afterstate.js";
import { type RecordedEpisode, type Recording, recordingsOf } from "./original.js";

const { values } = parseArgs({ options: { recordings: { type: "string" }, every: { type: "string", default: "1" } } });
const every = Number(values.every);
if (!values.recordings || !Number.isInteger(every) || every < 1) {
  throw new Error("Give --recordings FILE, outside this project, and --every N to play only every Nth task.");
}

const AT_ONCE = 8;

const afterstate = await startAfterstate();
const uids = afterstate.uids.filter((_, index) => index % every === 0);
const tally = new CheckTally();
const counts = new Map<string, number>();
const count = (what: string): unknown => counts.set(what, (counts.get(what) ?? 0) + 1);

/** A search of the knowledge base ends with how long it took. */
const withoutTiming = (answer: RecordedEpisode["answers"][number] | undefined): unknown =>
  answer && { ...answer, content: answer.content.replace(/\[Timing: [^\]]*\]$/, "") };

async function compare({ uid, agent, user, plays }: Recording): Promise<void> {
  for (const [name, { steps, answers, reward }] of Object.entries(plays)) {
    const where = `${uid}, ${name}`;
    const played = await afterstate.play(uid, steps);
    const asked = played.firstUserRequest;
    const ours = await played.finish();
    const record = await afterstate.record(played.id);
    if (name === "idle") {
      const tools = listOf(played.reset.tools)
        .filter(isJsonObject)
        .map(({ input_schema: parameters, ...tool }) => ({ type: "function", function: { ...tool, parameters } }));
      tally.add("equal prompts of the agent", played.reset.system_instructions === agent.prompt, uid);
      tally.add("equal tool schemas of the agent", equal(tools, agent.tools), uid);
      tally.add("equal prompts of the user", asked.messages[0].content === user.prompt, uid);
      tally.add("equal tool schemas of the user", equal(asked.tools ?? [], user.tools), uid);
      const tagged = record.tags.includes("idle_passes");
      tally.add("idle_passes is right", tagged === (ours === 1 && record.rubrics.length === 0), uid);
    }
    played.answers.forEach((answer, at) => {
      const side = "say" in (steps[at] ?? {}) ? "user" : "agent";
      tally.add(
        `equal results of the ${side}'s calls`,
        equal(withoutTiming(answer), withoutTiming(answers[at])),
        `${where} ${at}`,
      );
    });
    tally.add(`equal rewards, ${name}`, ours === reward.reward, `${where}: ${ours}`);
    tally.add("equal results of the evaluator, in every field", equal(record.native, reward), where);
    tally.add("the replay agrees with the episode", !record.flags.includes("replay_differs"), where);
    if (ours === 1) count(`${name} passes`);
    else tally.add("failures with a finding or a failed check", record.findings.length > 0 || !!record.detail, where);
    for (const flag of record.flags) count(flag);
  }
}

const pending = recordingsOf(uids, values.recordings).values();
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    for (const recording of pending) await compare(await recording);
  }),
);
await afterstate.close();

tally.report();
reportCheck(counts.get("golden passes") === uids.length, `the golden actions pass all ${uids.length} tasks`);
console.log(`        ${[...counts].map(([what, times]) => `${what}: ${times}`).join(", ")}`);
