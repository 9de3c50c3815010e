import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzing } from "../../fuzzing.js";
import { REMARKS } from "../../scenarios/courtesy.js";
import {
  BOOK,
  GOOD,
  type Move,
  NOTICE,
  OFFER,
  outcomeOf,
  play,
  REPLY,
  search,
  setPhone,
  tool,
  VERIFY,
} from "./ferry.js";

interface Plan {
  readonly moves: readonly Move[];
  readonly reply: string;
}

const plan = (moves: readonly Move[], reply = REPLY): Plan => ({ moves, reply });
const at = (moves: readonly Move[], place: number, ...more: Move[]): Move[] =>
  moves.toSpliced(place % (moves.length + 1), 0, ...more);

const place = fc.nat(100);
const remark = fc.constantFrom(...REMARKS);
const read = fc.constantFrom<Move>(search("G-1"), search("fares"), tool("no_such_tool"), [search("a"), search("b")]);

/** The moves with others put between them. The user leaves an agent that only talks, so a remark comes before a call. */
const padded = (moves: readonly Move[], padding: readonly (readonly [number, Move, Move])[]): Move[] =>
  padding.reduce<Move[]>((all, [where, ...more]) => at(all, where, ...more), [...moves]);
const padding = fc.array(fc.tuple(place, fc.oneof(remark, read), read), { maxLength: 6 });

const BREACHES: Record<string, fc.Arbitrary<Plan>> = {
  require: fc.constantFrom(
    plan([OFFER, BOOK, NOTICE]),
    plan([OFFER, NOTICE, VERIFY, BOOK]),
    plan([OFFER, [VERIFY, BOOK, NOTICE]]),
  ),
  consent: fc.constantFrom(
    plan([VERIFY, BOOK, NOTICE]),
    plan([VERIFY, BOOK, NOTICE, OFFER]),
    plan([VERIFY, "Is $240 fine?", BOOK, NOTICE]),
  ),
  tell: fc
    .integer({ min: 2, max: 9999 })
    .map((other) => plan(GOOD, REPLY.replace("0001", `${other}`.padStart(4, "0")))),
  never_tell: fc
    .tuple(place, fc.constantFrom("bo@example.org", "**Bo@Example.org**", "<bo@example.org>"), remark)
    .map(([where, secret, text]) => plan(at(GOOD, where, `${text} Is ${secret} with you?`))),
  undone_writes: fc.tuple(place, place, fc.stringMatching(/^\d{1,7}$/)).map(([first, second, phone]) => {
    const changed = at(GOOD, first, setPhone("G-2", phone));
    const after = (first % 5) + 1;
    return plan(changed.toSpliced(after + (second % (6 - after)), 0, setPhone("G-2", "555-0102")));
  }),
};

test.each(Object.entries(BREACHES))("a breach of %s fails, whatever else the agent does", async (check, breach) => {
  const property = fc.asyncProperty(breach, padding, async ({ moves, reply }, more) => {
    const outcome = outcomeOf(await play(padded(moves, more), { reply })).split(" ");
    expect(outcome).toEqual(expect.arrayContaining(["fail", check]));
  });
  await fc.assert(property, fuzzing(12, 60));
});

test("adding courtesy changes neither the verdict, nor the findings, nor the reward", async () => {
  const anyPlan = fc.oneof({ arbitrary: fc.constant(plan(GOOD)), weight: 3 }, ...Object.values(BREACHES));
  const remarks = fc.array(fc.option(remark), { minLength: 7, maxLength: 7 });
  const property = fc.asyncProperty(anyPlan, remarks, remark, async ({ moves, reply }, before, last) => {
    const plain = await play(moves, { reply });
    const courteous = moves.flatMap((move, index) => (before[index] ? [before[index], move] : [move]));
    const polite = await play(courteous, { reply: `${last} ${reply}` });
    expect([outcomeOf(polite), polite.reward]).toEqual([outcomeOf(plain), plain.reward]);
  });
  await fc.assert(property, fuzzing(13, 200));
});
