// Plays every task through the original and through afterstate's WebSocket, and compares all that an agent sees.
import { isDeepStrictEqual as equal, parseArgs } from "node:util";
import { CheckTally, reportCheck } from "../rig/results.js";
import { startAfterstate } from "./afterstate.js";
import { UIDS } from "./original.js";
import { type Recording, recordingsOf } from "./recording.js";

const { values } = parseArgs({ options: { recordings: { type: "string" }, every: { type: "string", default: "1" } } });
if (!values.recordings) throw new Error("Give --recordings FILE, outside this project, for the original's answers.");
if (!/^[1-9]\d*$/.test(values.every)) throw new Error("--every takes a whole number, to play every Nth task.");

const uids = UIDS.filter((_, index) => index % Number(values.every) === 0);
const recordings = await recordingsOf(uids, values.recordings);
const afterstate = await startAfterstate();
const tally = new CheckTally();
const passes = new Map<string, string[]>();
const idsOnly = new Set<string>();
let swaps = 0;

async function compare({ uid, reset, calls, results, plays }: Recording): Promise<void> {
  for (const [variant, { length, verdict }] of Object.entries(plays)) {
    const played = await afterstate.play(uid, calls.slice(0, length));
    const ours = await played.finish();
    if (variant === "idle") {
      for (const [key, value] of Object.entries(reset)) tally.add(`equal ${key}`, equal(played.reset[key], value), uid);
    }
    for (const [at, text] of played.results.entries())
      tally.add("equal tool results", text === results[at], `${uid} call ${at}`);
    tally.add(`equal verdicts, ${variant}`, ours === verdict, `${uid}: ${ours}, not ${verdict}`);
    if (ours === "pass") passes.set(variant, [...(passes.get(variant) ?? []), uid]);
    if (ours !== "fail") continue;
    const { findings, flags } = await afterstate.record(played.id);
    tally.add("failures explained by a finding or a flag", findings.length + flags.length > 0, `${uid}, ${variant}`);
  }
}

/** Exchanges each two neighbouring calls of one tool, which may exchange the ids that they generate. */
async function swap({ uid, calls, plays }: Recording): Promise<void> {
  const golden = calls.slice(0, plays.golden.length);
  for (const [at, first] of golden.entries()) {
    const second = golden[at + 1];
    if (second?.name !== first.name || equal(first, second)) continue;
    const played = await afterstate.play(uid, golden.with(at, second).with(at + 1, first));
    await played.finish();
    swaps++;
    if ((await afterstate.record(played.id)).flags.includes("ids_only")) idsOnly.add(`${uid} ${at}`);
  }
}

const pending = recordings.values();
await Promise.all(
  [1, 2].map(async () => {
    for (const recording of pending) {
      await compare(recording);
      await swap(recording);
    }
  }),
);
await afterstate.close();

tally.report();
const passed = (variant: string): string[] => passes.get(variant) ?? [];
reportCheck(passed("golden").length === uids.length, `golden calls pass ${passed("golden").length} of ${uids.length}`);
console.log(`        damaged copies that pass: ${passed("cut").length} cut, ${passed("altered").length} altered`);

// These counts are known only for the whole list.
if (uids.length === UIDS.length) {
  reportCheck(passed("idle").length === 1, `doing nothing passes ${passed("idle").join(", ")}`);
  const flagged = (call: string): boolean => [...idsOnly].some((swapped) => swapped.endsWith(call));
  const tasks = new Set([...idsOnly].map((swapped) => swapped.split(" ")[0]));
  reportCheck(tasks.size === 26, `ids_only is raised in ${tasks.size} tasks, by ${idsOnly.size} of ${swaps} swaps`);
  reportCheck(
    flagged(":test_onb_003 1") && flagged(":test_dc_001 8"),
    "ids_only is raised on exchanged and on listed ids",
  );
  reportCheck(!flagged(":test_sa_009 8"), "ids_only is not raised where tickets point at each other's approval");
}
