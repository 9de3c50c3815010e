import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addDays, isoDate } from "../../../src/scenario/kit/calendar.js";
import { DOCUMENT_CODE, type Library } from "../../../src/scenario/policy/library.js";
import { DrawnPolicy, definePolicy } from "../../../src/scenario/policy/policy.js";
import { defineRule, LEVELS } from "../../../src/scenario/policy/rules.js";
import { Random } from "../../../src/world/index.js";
import { writeFolder } from "../../scratch.js";

const TODAY = "2026-03-02";
const attributes = {
  size: { small: "small parcels", large: "large parcels", long: "long parcels", flat: "flat parcels" },
  zone: { north: "northern routes", south: "southern routes", coast: "coastal routes" },
};
const rule = (name: string, more = {}) =>
  defineRule({
    name,
    default: 1,
    choices: [11, 12, 13, 14, 15],
    says: (value) => `the ${name} is ${value} crowns`,
    by: ["size", "zone"],
    ...more,
  });
const rules = { fee: rule("fee", { dated: "parcels sent" }), cap: rule("cap") };

const DOCUMENTS = `- id: start
  code: GEN-1
  title: Start here
  owner: Operations
  text: "{{reading}} See [[fees]]."
- id: fees
  code: FEE-10
  title: Postage
  owner: Finance
  text: "{Charge|Take} what is due. {{fee}} {{cap}}"
`;

function policyOf(text = DOCUMENTS) {
  return definePolicy({
    rules,
    attributes,
    documents: [join(writeFolder({ "documents.yaml": text }), "documents.yaml")],
  });
}

/** Finds a rule's value from the texts alone, by the precedence that the first document explains. */
function readAsAnAgent(library: Library, level: number, name: string, scopes: string[], date: string): number {
  const stated = new RegExp(`the ${name} is (\\d+) crowns`, "i");
  const textOf = (code: string) => library.get(code).text();
  const paragraphOf = (code: string) =>
    textOf(code)
      .split("\n\n")
      .find((each) => stated.test(each));
  const valueIn = (code: string) => Number(stated.exec(textOf(code))[1]);
  if (level < 3) return valueIn(level === 1 ? "GEN-1" : "FEE-10");

  const local = library
    .search("local instruction")
    .find(
      ({ title, code }) =>
        title.startsWith("Local") &&
        scopes.some((scope) => textOf(code).includes(scope)) &&
        paragraphOf(code) &&
        library.search(code).length === 1,
    );
  if (local) return valueIn(local.code);

  const [schedule] = textOf("FEE-10").match(/FEE-10-S/);
  const annexes = scopes.flatMap((scope) => new RegExp(`${scope} \\((\\S+)\\)`).exec(paragraphOf(schedule))?.[1] ?? []);
  expect(annexes.length).toBeLessThan(2);
  const [deciding = schedule] = annexes;
  const [exception] = textOf(deciding).match(/FEE-10-X\w+/) ?? [];
  if (exception && scopes.every((scope) => textOf(exception).includes(scope))) return valueIn(exception);
  const notices = library
    .search(deciding)
    .filter(({ title, code }) => title.startsWith("Notice") && paragraphOf(code))
    .flatMap(({ code }) => {
      const datesIn = (text: string) => (text.match(/\d+ \w+ \d{4}/g) ?? []).map(isoDate).sort();
      const [, , conditions] = textOf(code).split("\n\n");
      const followUp = library.search(code).find((each) => each.code !== code);
      // A notice that is put off gets the later of two dates, and one that is withdrawn gets none.
      const from = datesIn(followUp ? textOf(followUp.code).split("\n\n")[1] : paragraphOf(code)).at(-1);
      const [until = date] = datesIn(conditions);
      const fits =
        !/\bonly\b(?! for parcels sent)/.test(conditions) || scopes.some((scope) => conditions.includes(scope));
      return from <= date && date <= until && fits ? [{ code, from }] : [];
    })
    .sort((a, b) => a.from.localeCompare(b.from));
  return valueIn(notices.at(-1)?.code ?? deciding);
}

test.each(LEVELS)(
  "at level %i, reading the documents gives the value that the expectation is computed from",
  (level) => {
    const policy = policyOf();
    const deciders = new Set<string>();
    for (let seed = 0; seed < 60; seed++) {
      const drawn = new DrawnPolicy(policy, `seed${seed}`, level, TODAY);
      const [library, random] = [drawn.library("en"), new Random(`case${seed}`)];
      for (const name of ["fee", "cap", "fee", "cap"]) {
        const [size, zone] = [attributes.size, attributes.zone].map((values) => random.pick(Object.keys(values)));
        const on = addDays(TODAY, -random.int(0, 50));
        const { value, path, amendment, isLocal } = drawn.consult(name, { size, zone, on });
        const scopes = [attributes.size[size], attributes.zone[zone]];
        expect(readAsAnAgent(library, level, name, scopes, name === "fee" ? on : TODAY), `${seed} ${name}`).toBe(value);
        deciders.add(`${path.length} ${Boolean(amendment)} ${isLocal}`);
      }
    }
    // The general term, its notices, annexes, their notices, exceptions, and local terms.
    expect(deciders.size).toBe([1, 1, 2, 3, 6][level - 1]);
  },
);

test.each(LEVELS)(
  "at level %i, codes are unique, every code in a text can be read, and nothing is left unfilled",
  (level) => {
    const policy = policyOf();
    for (let seed = 0; seed < 20; seed++) {
      const library = new DrawnPolicy(policy, `seed${seed}`, level, TODAY).library("en");
      const all = library.all();
      const text = all.map((each) => `${each.title} ${each.text()}`).join("\n");
      expect(new Set(all.map(({ code }) => code)).size).toBe(all.length);
      expect(text.match(DOCUMENT_CODE).filter((code) => !library.get(code))).toEqual([]);
      expect(text).not.toMatch(/[{}$|]|\[\[|undefined|null/);
    }
  },
);

test("a task's documents are the same whatever was read or consulted first", () => {
  const policy = policyOf();
  const [plain, used] = [0, 1].map(() => new DrawnPolicy(policy, "seed", 5, TODAY));
  used.consult("cap", { size: "flat", zone: "coast" });
  const backwards = used
    .library("en")
    .all()
    .toReversed()
    .map((each) => each.text());
  expect(backwards.toReversed()).toEqual(
    plain
      .library("en")
      .all()
      .map((each) => each.text()),
  );
});

test("a search finds a procedure by an inflected word, a document by its code in any case, and nothing by nonsense", () => {
  const library = new DrawnPolicy(policyOf(), "seed", 3, TODAY).library("en");
  expect(library.search("charging postages")[0].code).toBe("FEE-10");
  expect(library.search("see fee-10-s, please")[0].code).toBe("FEE-10-S");
  expect(
    [library.search("zzz"), library.search("FEE-99"), library.search("the")].map((hits) =>
      hits.some(({ code }) => code === "GEN-1"),
    ),
  ).toEqual([false, false, false]);
  expect([library.search("zzz"), library.search("the")]).toEqual([[], []]);
  expect(library.get("FEE-10-N9z")).toBeUndefined();
});

describe("a bad documents file is refused with its line and the cause", () => {
  test.each([
    ["{{fee}}", "{{fees}}", 10, /no rule "fees".*fee/],
    ["[[fees]]", "[[fee]]", 5, /no document "fee".*fees/],
    ["code: FEE-10", "code: GEN-1", 7, /Another document has the code "GEN-1"/],
    ["code: FEE-10", "code: fee10", 7, /such as RET-10/],
    ["See ", "{{cap}} See ", 10, /"cap" is stated twice/],
    ["{{reading}}", "", 5, /must hold \{\{reading\}\}/],
    ["owner: Finance", "ownr: Finance", 9, /ownr/],
    ["{{cap}}", "{{cap}} {{ fee }}", 10, /\{\{ fee \}\}/],
    ["{{cap}}", "{Also {{cap}}|Never}", 10, /none inside another/],
    ["{{cap}}", "{{cap}} [[start]", 10, /\[\[start\]/],
  ])("%s as %s", (old, wrong, line, cause) => {
    const read = () => policyOf(DOCUMENTS.replace(old, wrong)).templates("en");
    expect(read).toThrow(new RegExp(`documents.yaml:${line}\\b`));
    expect(read).toThrow(cause);
  });
});

test("a rule that can't be drawn, stated or looked up is refused by name", () => {
  const define = (fee) => () => definePolicy({ rules: { fee }, attributes, documents: [] });
  expect(define({ ...rules.fee, choices: [3, 3] })).toThrow("fee needs at least two different choices");
  expect(define({ ...rules.fee, by: ["sise"] })).toThrow(/"sise".*size/);
  expect(() => policyOf(DOCUMENTS.replace("{{cap}}", "")).templates("en")).toThrow('No document states the rule "cap"');
  const drawn = new DrawnPolicy(policyOf(), "seed", 4, TODAY);
  expect(() => drawn.consult("fee", { size: "flat", zone: "north" })).toThrow('depends on "on"');
});
