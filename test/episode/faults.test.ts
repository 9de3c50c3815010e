import { expect, test } from "vitest";
import { Episode } from "../../src/episode/episode.js";
import { FAULT_TEXT, type FaultPlan } from "../../src/episode/faults.js";
import { playSolution } from "../../src/episode/solver/solve.js";
import { findTask } from "../../src/scenario/index.js";
import { vault } from "../server/harness.js";

const start = (uid: string, faults: FaultPlan) =>
  Episode.start(vault, findTask([vault], uid).task, { id: "e", faults });
const add = async (episode: Episode, text: string) =>
  (await episode.call([{ name: "add_note", arguments: { text } }])).results?.[0]?.content;

test.each([
  ["unavailable", "pass", []],
  ["rate_limited", "pass", []],
  ["timeout", "fail", Array(4).fill("extra")],
] as const)("blindly retrying after %s ends in a %s", async (kind, verdict, findings) => {
  const episode = await start("vault:plain", { rate: 1, kinds: [kind] });
  for (const text of ["milk", "eggs"]) while ((await add(episode, text)) === FAULT_TEXT[kind]);
  await episode.finish("done");
  expect([episode.record?.verdict, episode.record?.findings.map((each) => each.kind), episode.record?.turns]).toEqual([
    verdict,
    findings,
    2,
  ]);
});

test("the seed decides which calls fail, and a fork meets the same ones", async () => {
  const outcomes = async (episode: Episode) => {
    const seen = [];
    for (let at = 0; at < 12; at++) seen.push(await add(episode, "x"));
    return seen;
  };
  const episode = await start("vault:private", { rate: 0.5, seed: 1 });
  await add(episode, "x");
  const fork = episode.fork("f");
  const own = await outcomes(episode);
  expect(await outcomes(fork)).toEqual(own);
  const other = await start("vault:private", { rate: 0.5, seed: 2 });
  await add(other, "x");
  expect(await outcomes(other)).not.toEqual(own);
});

test("solutions pass at any rate", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const uid = seed % 2 ? "vault:plain" : `vault:train-${seed}`;
    const episode = await start(uid, { rate: (seed % 5) / 4, seed });
    await playSolution(episode, findTask([vault], uid).task);
    expect(episode.record?.verdict).toBe("pass");
  }
});

test("batches that always meet a fault still use up the turns", async () => {
  const episode = await start("vault:private", { rate: 1 });
  const batch = Array(3).fill({ name: "list_notes", arguments: {} });
  let sent = 0;
  while (!episode.ending && sent++ < 1000) await episode.call(batch);
  expect([episode.ending?.finishReason, sent]).toEqual(["agent_limit", 3 * 30]);
});
