import { expect, test } from "vitest";
import { findDivergence } from "../../src/web/divergence.js";

const user = { role: "user", text: "Please." };
const say = (text: string) => ({ role: "assistant", text });
const batch = (...names: string[]) => [
  { role: "calls", calls: names.map((name) => ({ id: "1", name, arguments: {} })) },
  ...names.map((name) => ({ role: "tool", id: "1", name, content: "ok" })),
];
const refused = [batch("a")[0], { role: "tool", id: "1", name: "a", content: "no" }];

test.each([
  [
    "different wording is ignored when a call differs",
    [say("Hi"), batch("a"), batch("b")],
    [say("Hello"), batch("a"), say("Now?"), batch("c")],
    "call",
    1,
    [4, 4],
  ],
  ["a batch is shown whole", [batch("a", "b")], [batch("a"), batch("c")], "call", 1, [1, 3]],
  [
    "a transcript that stops early diverges at the other's next call",
    [batch("a"), say("Bye")],
    [batch("a"), batch("b")],
    "call",
    1,
    [3, 3],
  ],
  ["the same call with different results diverges at that call", [batch("a")], [refused], "result", 0, [0, 0]],
  [
    "with the same calls, a different reply is the divergence",
    [batch("a"), say("$40")],
    [batch("a"), say("$45")],
    "message",
    1,
    [3, 3],
  ],
  [
    "the same words said after a call instead of before it diverge",
    [say("May I?"), batch("a")],
    [batch("a"), say("May I?")],
    "message",
    0,
    [1, 1],
  ],
  ["equal transcripts don't diverge", [batch("a")], [batch("a")], "nothing", 1, [3, 3]],
])("%s", (_, a, b, by, sharedCalls, from) => {
  expect(findDivergence([user, ...a.flat()], [user, ...b.flat()])).toEqual({ by, sharedCalls, from });
});
