import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { damageFlaws } from "../../../../src/check/proofs/damage.js";
import { outcomeOf } from "../../../../src/grading/state/from-effects.js";
import { gradeEffects } from "../../../../src/grading/state/grade.js";
import { expectationProblems } from "../../../../src/grading/state/validation/expectation-problems.js";
import { ineffectiveOptions } from "../../../../src/grading/state/validation/ineffective-options.js";
import { numberFrom, WHOLE_ROW } from "../../../../src/world/index.js";
import { outcome } from "../desk.js";

const specsWith = (options) => ({ visits: { ...WHOLE_ROW, key: ["id"], ...options } });
const made = (value) => [{ kind: "created", table: "visits", key: 1, after: { id: 1, value } }] as const;
const expecting = (value) => [outcome({ created: { visits: [{ id: 1, value }] } })];

function accepts(options, expected, actual): boolean {
  expect(expectationProblems(expecting(expected), specsWith(options))).toEqual([]);
  return gradeEffects(made(actual), expecting(expected), specsWith(options)).matched.length > 0;
}

function isChange(options, before, after): boolean {
  const update = {
    kind: "updated",
    table: "visits",
    key: 1,
    before: { id: 1, value: before },
    after: { id: 1, value: after },
  } as const;
  return gradeEffects([update], [outcome({})], specsWith(options)).matched.length === 0;
}

describe("datetime", () => {
  const options = { datetime: ["value"] };

  test.each([
    ["2026-03-10T14:00:00Z", "2026-03-10T14:00:00.000Z", true],
    ["2026-03-10T14:00:00Z", "2026-03-10 14:00:00", true],
    ["2026-03-10T14:00:00Z", "2026-03-10 15:00:00+01", true],
    ["2026-03-10T14:00:00Z", "2026-03-11t01:30:00 +1130", true],
    ["2026-03-10T14:00:00Z", "2026-03-10 14:00:00 UTC", true],
    ["2026-03-10", "2026-03-10 00:00:00", true],
    ["09:30", "09:30:00", true],
    ["2026-03-10T14:00:00Z", "2026-03-10T14:00:00+01:00", false],
    ["2026-03-10T14:00:00Z", "2026-03-10T14:00:00.000000001Z", false],
    ["2026-03-10", "2026-03-10 14:00", false],
    ["2026-03-02", "2026-02-30", false],
    ["1970-01-01T09:30", "09:30", false],
    ["soon", "later", false],
  ])("%s and %s are equal: %s", (a, b, equal) => {
    expect([accepts(options, a, b), accepts(options, { one_of: [b] }, a), !isChange(options, a, b)]).toEqual([
      equal,
      equal,
      equal,
    ]);
    expect(accepts({}, a, b)).toBe(false);
  });

  test("two times are equal exactly when Date reads one instant from them", () => {
    const spelled = (ms, minutes) =>
      new Date(ms + minutes * 60_000).toISOString().slice(0, -1) +
      (minutes < 0 ? "-" : "+") +
      new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
    const zone = fc.integer({ min: -720, max: 840 });
    const gap = fc.constantFrom(0, 0, 1, -1000, 3_600_000);
    fc.assert(
      fc.property(fc.integer({ min: -4e12, max: 4e12 }), gap, zone, zone, (ms, gap, here, there) => {
        const [a, b] = [spelled(ms, here), spelled(ms + gap, there)];
        expect(accepts(options, a, b)).toBe(Date.parse(a) === Date.parse(b));
        expect(accepts(options, { min: a }, b)).toBe(Date.parse(b) >= Date.parse(a));
      }),
    );
  });

  test("a range reads a time without a zone as UTC", () => {
    const range = { min: "2026-03-10T14:00Z", max: "2026-03-10 15:00" };
    const values = ["2026-03-10 14:30:00", "2026-03-10T16:00+01:00", "2026-03-10T14:30-01:00"];
    expect(values.map((value) => accepts(options, range, value))).toEqual([true, true, false]);
  });
});

describe("a dotted path", () => {
  const options = {
    ignore: ["value.trace", "value.lines.at"],
    decimal: ["value.lines.total"],
    unordered: ["value.tags"],
  };
  const right = { tags: ["a", "b"], lines: [{ total: "12.50", code: "7" }] };
  const actual = { trace: "x1", tags: ["b", "a"], lines: [{ total: 12.5, code: "7", at: 99 }] };

  test("reaches its part alone, through lists, in literals and in matchers", () => {
    const loose = { ...right, lines: { contains: [{ total: { max: "13.00" }, code: "7" }] } };
    for (const expected of [right, { equals: right }, loose]) {
      expect(accepts(options, expected, actual)).toBe(true);
      expect(accepts(options, expected, { ...actual, at: 99 })).toBe(false);
      expect(accepts(options, expected, { ...actual, lines: [{ total: 12.5, code: "7.0" }] })).toBe(false);
    }
    expect(isChange(options, right, actual)).toBe(false);
    expect(isChange(options, right, { ...actual, tags: ["a"] })).toBe(true);
  });

  test("is left out of a solution's expectation, which still refuses every damage", () => {
    const derived = outcomeOf(made({ trace: "x1", min: 3 }), specsWith(options));
    expect(derived.created.visits).toEqual([{ id: 1, value: { equals: { min: 3 } } }]);
    expect(gradeEffects(made({ trace: "x2", min: 3 }), [derived], specsWith(options)).matched).toHaveLength(1);
    expect([...damageFlaws(made({ trace: "x1", min: 3 }), [derived], specsWith(options))]).toEqual([]);
  });

  test("also names a key that has a dot in it", () => {
    expect(isChange({ ignore: ["value.http.id"] }, { "http.id": 1 }, { "http.id": 2 })).toBe(false);
    expect(isChange({ ignore: ["value.http.id"] }, { "http.idle": 1 }, { "http.idle": 2 })).toBe(true);
  });
});

test("no change to an ignored table counts, and none can be expected", () => {
  const specs = specsWith({ ignored: true });
  expect(gradeEffects(made(1), [outcome({})], specs).matched).toHaveLength(1);
  expect([...damageFlaws(made(1), [outcome({})], specs)]).toEqual([]);
  expect(expectationProblems(expecting(1), specs)[0]?.message).toContain("visits is ignored");
});

describe("a number that a double can't hold", () => {
  const [low, mid, high] = ["9007199254740992", "9007199254740993", "9007199254740994"];

  test.each([
    ["the number", numberFrom(mid)],
    ["its digits, as YAML gives them", mid],
    ["one_of", { one_of: [1, mid] }],
    ["a range of numbers", { min: numberFrom(mid), max: numberFrom(mid) }],
    ["a range of digits", { min: mid, max: mid }],
  ])("is told from its neighbours by %s", (_, expected) => {
    expect([low, mid, high].map((id) => accepts({}, expected, numberFrom(id)))).toEqual([false, true, false]);
  });

  test("is not its text, where a number is expected or was there before", () => {
    expect([accepts({}, numberFrom(mid), mid), accepts({}, "7", 7), isChange({}, numberFrom(mid), mid)]).toEqual([
      false,
      false,
      true,
    ]);
  });

  test("is an amount under decimal, to its last digit", () => {
    const amounts = ["0.10000000000000000001", "0.1"].map(numberFrom);
    expect(amounts.map((amount) => accepts({ decimal: ["value"] }, "0.100000000000000000010", amount))).toEqual([
      true,
      false,
    ]);
  });
});

describe("an option that does nothing", () => {
  const columns = { id: "integer", created_at: "datetime", meta: "json", "a*b": "text" };

  test.each([
    [{ ignore: ["*"] }, '"ignore: true"'],
    [{ ignore: ["*_at"] }, "no wildcards"],
    [{ ignore: ["meta.*"] }, 'Write "meta"'],
    [{ ignore: ["lines[*].id"] }, 'Write "lines.id"'],
    [{ ignore: ["$.meta.id"] }, 'Write "meta.id"'],
    [{ ignore: ["meta->>'id'"] }, 'Write "meta.id"'],
    [{ datetime: ["from, to"] }, "[from, to]"],
    [{ ignore: ["id"] }, '"generated: true"'],
    [{ decimal: ["at"], datetime: ["at"] }, "under decimal too"],
    [{ columns, ignore: ["create_at"] }, 'Did you mean "created_at"?'],
    [{ columns, ignore: ["created_at.ms"] }, "not a JSON column"],
    [{ ignored: true, harmful: true }, "is ignored"],
  ])("%j is named with its remedy", (options, remedy) => {
    expect(ineffectiveOptions(specsWith(options)).map(({ message }) => message)).toEqual([
      expect.stringContaining(remedy),
    ]);
  });

  test("is not found among options that work", () => {
    expect(ineffectiveOptions(specsWith({ ignore: ["km/h", "meta.id"], datetime: ["at"] }))).toEqual([]);
    expect(ineffectiveOptions(specsWith({ columns, ignore: ["a*b", "meta.id", "created_at"] }))).toEqual([]);
  });

  test("a reference to the new rows of an ignored table is named too", () => {
    const log = { ...WHOLE_ROW, key: ["id"], generated: true, ignored: true };
    const [problem] = ineffectiveOptions({ log, ...specsWith({ references: { entry: "log" } }) });
    expect(problem?.message).toContain('Add entry to "ignore"');
  });
});
