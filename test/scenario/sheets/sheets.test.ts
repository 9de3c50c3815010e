import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkScenario } from "../../../src/check/index.js";
import { loadScenario } from "../../../src/scenario/load.js";
import { DataFiles } from "../../../src/scenario/sheets/data-files.js";
import { allTables } from "../../../src/scenario/tasks/state.js";
import { stringifyJson, WHOLE_ROW } from "../../../src/world/index.js";
import { bikes, type Edits, edit, scratch } from "../../scratch.js";

const TYPES = { id: "integer", name: "text", zip: "text", fee: "decimal", hired: "date", active: "boolean" };

function read(content, options = {}, spec = {}, name = "doctors.csv") {
  const data = new DataFiles(scratch({ [name]: content }), { doctors: { ...WHOLE_ROW, key: ["id"], ...spec } });
  const source = { file: "scenario.yaml", error: (_, message) => new Error(message) };
  return data.tables(source, ["state"], { doctors: { file: name, ...options } })[0].doctors;
}

const CLEAN = `id,name,zip,fee,hired,active
1,"Okafor, Ada",02134,1250.5,2024-03-14,true
2,Renée,10115,80,2021-11-02,false
`;

const ROWS = [
  { id: 1, name: "Okafor, Ada", zip: "02134", fee: 1250.5, hired: "2024-03-14", active: true },
  { id: 2, name: "Renée", zip: "10115", fee: 80, hired: "2021-11-02", active: false },
];

describe.each([
  ["its cells alone", {}],
  ["a store's column types", { columns: TYPES }],
])("a state file, read by %s,", (_, spec) => {
  test.each([
    ["clean", CLEAN],
    [
      "German, with a title",
      "\ufeffÄrzte, Stand März;;;;;\r\n;;;;;\r\nid;name;zip;fee;hired;active\r\n1;Okafor, Ada;02134;1.250,50;14.03.2024;WAHR\r\n;;;;;\r\n2;Renée;10115;80,00;02.11.2021;FALSCH\r\n",
    ],
    [
      "American",
      'id,name,zip,fee,hired,active,\n1,"Okafor, Ada",="02134","1,250.50",3/14/2024,TRUE,\n2,Renée,="10115",80.00,11/2/2021,FALSE,\n',
    ],
    [
      "French, in UTF-16 with tabs",
      Buffer.from(
        "\ufeffid\tname\tzip\tfee\thired\tactive\n1\tOkafor, Ada\t02134\t1\u202f250,5\t14/03/2024\tVRAI\n2\tRene\u0301e\t10115\t80\t02/11/2021\tFAUX",
        "utf16le",
      ),
    ],
    [
      "French, with commas",
      'id,name,zip,fee,hired,active\n1,"Okafor, Ada",02134,"1250,5",14/03/2024,VRAI\n2,Renée,10115,"80,00",02/11/2021,FAUX',
    ],
    [
      "typed by hand",
      'sep=|\nid | name | zip | fee | hired | active\n\n1.0 | "Okafor, Ada" | 02134 | 1.2505e3 | March 14th, 2024 | True\nid|name|zip|fee|hired|active\n2 | Renée | 10115 | 80 | 2 Nov 2021 | False\n  \n',
    ],
  ])("gives the same rows when it is %s", (_, content) => {
    expect(read(content, {}, spec)).toEqual(ROWS);
  });

  test.each([
    [
      "3/14/2024",
      "2024-03-14",
      "03/04/2024",
      /:2: Cell E2 \(hired\): "03\/04\/2024" may have the day or the month first/,
    ],
    ["a short year", "2024-03-14", "14.03.24", /Cell E2 .* has no century/],
    ["a day that doesn't exist", "2024-03-14", "2023-02-29", /Cell E2 .* is no day of the calendar/],
    ["a serial number", "2021-11-02", "44502", /Cell E[23] \(hired\)/],
    ["a word among numbers", ",80,", ",n/a,", /:3: Cell D3 \(fee\): "n\/a"/],
    ["a currency", ",80,", ",$80,", /Cell D3 \(fee\): "\$80" is not a number/],
    ["a broken formula", "Renée", "#REF!", /Cell B3 \(name\)/],
    ["a shortened id", "10115", "9.0072E+15", /Cell C3 .* has lost digits/],
    ["an id as LibreOffice shortens it", "10115", "9.00719925474099E+015", /Cell C3 .* has lost digits/],
    ["NULL", "Renée", "NULL", /Cell B3 .* may be null or text/],
    ["a comma without quotes", '"Okafor, Ada"', "Okafor, Ada", /Cell G2: "true" is in a column with no name/],
    ["a cell left out", "Renée,", "", /Cell F3 .* has 5 of 6 cells/],
    ["an open quote", "Renée", '"Renée', /:3: Cell B3: Its quotes are not closed/],
    ["totals", "false\n", "false\nTotal,,,1330.5,,\n", /Cell A4 .* row of totals/],
    ["a row above the header", "id,", "3,Li,1,2,2020-01-01,true\nid,", /Cell A1: This row is above the header/],
    ["a column twice", "zip", "name", /Cell C1: B1 is the column "name" too/],
  ])("names the cell for %s", (_, old, changed, message) => {
    expect(() =>
      read(
        CLEAN.replace(old, () => changed),
        {},
        spec,
      ),
    ).toThrow(message);
  });
});

test.each([
  ["id;fee\n1;1.250", /Cell B2 \(fee\): "1.250" may be 1.25 or 1250/, { decimal_mark: "," }, { fee: 1250 }],
  ['id,fee\n1,"1,250"', /may be a number or text/, { decimal_mark: "." }, { fee: 1250 }],
  ['id,days\n1,"1,2"', /may be a number or text/, { columns: { days: "text" } }, { days: "1,2" }],
  ["id,tel\n1,555 123 456", /may be a number or text/, { columns: { tel: "text" } }, { tel: "555 123 456" }],
  ["id,at\n1,1/2/26 3:05 PM", /month first/, { dates: "mdy", century: 2000 }, { at: "2026-01-02T15:05:00" }],
  ["id,a,b\n1,NULL,", /null or text/, { null_text: "NULL" }, { a: null, b: "" }],
  ["id,Seen at\n1,x", /may be a heading/, { columns: { seen_at: "text" } }, { seen_at: "x" }],
  ["ID,NAME\n1,x", /Since "ID" stands for "id", "NAME" may be a heading/, { skip: ["name"] }, {}],
  ["id,due_date\n1,45365", /count of days/, { columns: { due_date: "integer" } }, { due_date: 45365 }],
  ["id,n\n1,2\nTotal,2", /totals/, { footer: 1 }, { n: 2 }],
])("%j is refused until an option settles it", (content, message, options, fields) => {
  expect(() => read(content)).toThrow(message);
  expect(read(content, options)).toEqual([{ id: 1, ...fields }]);
});

test("one unambiguous date or number decides how the file's ambiguous ones are read", () => {
  expect(read("id;a;b;n;m\n1;01/02/2026;30/01/2026;1.250;0,5")).toEqual([
    { id: 1, a: "2026-02-01", b: "2026-01-30", n: 1250, m: 0.5 },
  ]);
  expect(() => read("id,a\n1,30/01/2026\n2,01/30/2026")).toThrow(/Cell B3 .* with the day first/);
});

test("a store's columns take headings in any case, keep digits as text, and refuse what it lacks", () => {
  const columns = { id: "integer", zip: "text", seen_at: "text" };
  expect(read("ID,Zip,Seen At\n007,10115,", {}, { columns })).toEqual([{ id: 7, zip: "10115", seen_at: null }]);
  expect(() => read("id,zipp\n1,2", {}, { columns })).toThrow(/Cell B1: "zipp" .* Did you mean "zip"/);
  expect(() => read("id,seen_at\n1,14.03.2024", {}, { columns })).toThrow(/Cell B2 .* a date in a column of text/);
  expect(() => read("id\n1.5", {}, { columns })).toThrow(/Cell A2 .* not a whole number/);
});

test.each([
  ["doctors.csv", 'id;fee;meta\n9007199254740993;0,12345678901234567891;"{""n"": 9007199254740995}"'],
  ["doctors.jsonl", '\n{"id": 9007199254740993, "fee": 0.12345678901234567891, "meta": {"n": 9007199254740995}}\n'],
])("the numbers of %s keep their digits", (name, content) => {
  expect(stringifyJson(read(content, {}, {}, name))).toBe(
    '[{"id":9007199254740993,"fee":0.12345678901234567891,"meta":{"n":9007199254740995}}]',
  );
});

test.each([
  ['{"id": 1}\n{"id": 2},', /doctors.jsonl:2: .* is not a JSON object/],
  ['{"id": 1, "a": {"__proto__": 1}}', /doctors.jsonl:1: a: Rename/],
])("a line of %j is refused", (content, message) => {
  expect(() => read(content, {}, {}, "doctors.jsonl")).toThrow(message);
});

test("strings in a JSONL file are checked against the store's column types", () => {
  const line = (fields) => read(JSON.stringify(fields), {}, { columns: TYPES }, "doctors.jsonl");
  expect(line({ id: "7", zip: "10115", fee: "12.50" })).toEqual([{ id: 7, zip: "10115", fee: "12.50" }]);
  expect(() => line({ id: 1, fee: "n/a" })).toThrow(/:1: fee: "n\/a" is not a number/);
  expect(() => line({ id: 1, hired: "01/02/2026" })).toThrow(/:1: hired: .* ISO form/);
});

test("any text comes back as it was written, whatever the separator", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a1,;|\"\t\n 'é") }).map((inner) => `x${inner}x`);
  const cases = fc.property(
    fc.array(text, { minLength: 1 }),
    fc.constantFrom(",", ";", "\t", "|"),
    (names, delimiter) => {
      const rows = names.map((name, id) => ({ id, name }));
      expect(read(stringify(rows, { header: true, delimiter }))).toEqual(rows);
    },
  );
  fc.assert(cases, { numRuns: 60 });
});

test("any damage to a CSV file gives rows or an InputError", () => {
  const pieces = [
    '"',
    ",",
    ";",
    "\n",
    "\t",
    "=",
    "{",
    "[1]",
    "1e999",
    "0",
    ".",
    "/",
    ":",
    "-",
    "id",
    "constructor",
    "__proto__",
  ];
  const damage = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(6), fc.constantFrom("", ...pieces)), { maxLength: 4 });
  const cases = fc.property(damage, fc.constantFrom({}, { columns: TYPES }), (cuts, spec) => {
    const text = cuts.reduce((rest, [at, length, piece]) => rest.slice(0, at) + piece + rest.slice(at + length), CLEAN);
    try {
      expect(read(text, {}, spec)).toBeInstanceOf(Array);
    } catch (error) {
      expect(error).toMatchObject({ name: "InputError", place: { file: expect.stringContaining("doctors.csv") } });
    }
  });
  fc.assert(cases, { numRuns: 100 * Number(process.env.FUZZ_TIMES ?? 1) });
});

const RIDERS = "  riders:\n    - { id: R-7, name: Ada Example }";

const withKeys = (keys: string, files: Edits) =>
  bikes({ "generators.ts": "export default [];", "scenario.yaml": [["tables:", `${keys}\ntables:`]], ...files });

test("a table's file counts towards the scenario's hash, and its mistakes have its own lines", async () => {
  const folder = bikes({ "scenario.yaml": [[RIDERS, "  riders: riders.jsonl"]], "riders.jsonl": '{"id": "R-7"}' });
  const { hash } = await loadScenario(folder);
  expect((await loadScenario(edit(folder, { "riders.jsonl": '{"id": "R-8"}' }))).hash).not.toBe(hash);
  edit(folder, { "riders.jsonl": '{"id": "R-7"}\n\n{"id": "R-7"}' });
  await expect(loadScenario(folder)).rejects.toThrow(/riders.jsonl:3: Two rows have the key R-7/);
  edit(folder, { "scenario.yaml": [["riders.jsonl", "riders.xlsx"]] });
  await expect(loadScenario(folder)).rejects.toThrow(/scenario.yaml:\d+: state.riders: .* Save the sheet as CSV/);
});

test("a reference takes the type of the key that it points to, and a task's rows take the types of the base rows", async () => {
  const folder = bikes({
    "scenario.yaml": [[RIDERS, "  rentals: rentals.csv\n  riders: riders.csv"]],
    "riders.csv": "id,name\n007,Ada\n100,Bo",
    "rentals.csv": "id,rider_id\nL-1,100",
    "tasks/more.csv": "ID,Name\n100,Cy",
    "tasks/own.yaml": "request: Hi\nexpect: unchanged\nstate: { riders: tasks/more.csv }",
  });
  const { catalog, parts } = await loadScenario(folder);
  const { riders, rentals } = allTables(catalog.get("bikes:own").state);
  expect([riders.map(({ name }) => name), rentals[0].rider_id, parts.warnings]).toEqual([["Ada", "Cy"], "100", []]);
});

test.each([
  ["state: rows.csv", /state: Name each table, with its rows or its file: { TABLE: rows.csv }/],
  ["state_file: rows.csv", /state_file: This file holds one table. Write "state: { TABLE: rows.csv }"/],
])("%s says where the table's name goes", async (line, message) => {
  const folder = scratch({ "scenario.yaml": `name: a\nversion: 1\n${line}`, "rows.csv": "id" });
  await expect(loadScenario(folder)).rejects.toThrow(message);
});

const TEMPLATE = `tasks_from:
  - file: tasks/cases.csv
    task:
      request: This is $row.rider. I'd like bike $row.bike for $row.days days.
      expect:
        created: { rentals: [{ rider_id: $row.rider, bike_id: $row.bike, days: $row.days }] }
        updated: { bikes: [{ id: $row.bike, status: out }] }
      solution:
        - { tool: verify_rider, arguments: { rider_id: $row.rider } }
        - { tool: rent_bike, arguments: { rider_id: $row.rider, bike_id: $row.bike, days: $row.days } }`;

test("a template makes a task of each row, and check names the row that is wrong", async () => {
  const cases = "Cases\n\nId;Rider;Bike;Days;Tags\nshort;R-7;B-1;2,0;easy, city\ntaken;R-7;B-2;3;\ngone;R-7;B-9;3;";
  const folder = withKeys(TEMPLATE, { "tasks/cases.csv": cases });
  const scenario = await loadScenario(folder);
  expect(scenario.catalog.get("bikes:short")).toMatchObject({
    request: "This is R-7. I'd like bike B-1 for 2 days.",
    tags: ["easy", "city"],
  });
  const { problems, passed } = await checkScenario(scenario, { seeds: 0, quick: true });
  expect(passed.reference).toBe(2);
  const file = join(folder, "tasks/cases.csv");
  expect(problems).toMatchObject([
    { code: "solution_breaks", file, line: 5, uid: "bikes:taken" },
    { code: "solution_breaks", file, line: 6, uid: "bikes:gone" },
  ]);
});

test("a row with the keys of a task is that task, in CSV and in JSONL", async () => {
  const task = { request: "Who am I?\nTell me.", description: "A read.", max_turns: 4, expect: "unchanged" };
  const solution = [{ tool: "verify_rider", arguments: { rider_id: "R-7" } }];
  const { catalog } = await loadScenario(
    withKeys("tasks_from: [a.csv, b.jsonl]", {
      "a.csv": stringify([{ ...task, solution: "- tool: verify_rider\n  arguments: { rider_id: R-7 }" }], {
        header: true,
      }),
      "b.jsonl": JSON.stringify({ id: 12, ...task, solution }),
    }),
  );
  const same = { request: task.request, description: "A read.", maxTurns: 4, steps: solution };
  expect([catalog.get("bikes:a-1"), catalog.get("bikes:12")]).toMatchObject([same, same]);
});

test.each([
  ["id,request,expct\na,Hi,unchanged", /:1: Cell C1: "expct" is not a known column. Did you mean "expect"/],
  ['id,request,expect\na,"Hi\nthere",unchanged\nb,,unchanged', /:4: Cell B3 \(request\): Required/],
  ["id,request,expect\na,Hi,{ create: 1 }", /Cell C2 \(expect\): create: Unknown key "create"/],
  ["id,request,expect\na,Hi,{ created: [", /Cell C2 \(expect\)/],
  ["id,request,solution\na,Hi,[{ tool: “list_bikes” }]", /Cell C2 \(solution\): .* curly quotes/],
  ["id,request,expect\na,Hi,unchanged\n,Ho,unchanged", /Cell A3 \(id\): A task needs an id/],
  ["id,request,expect\na,Hi,unchanged\na,Ho,unchanged", /a.csv:3: .*a.csv:2 also defines bikes:a/],
  ["id,request\na,Hi", /:2: Row 2: A task needs "expect"/],
  ["id,request,expect", /no rows/],
])("the tasks %j are refused at their cell", async (content, message) => {
  await expect(loadScenario(withKeys("tasks_from: a.csv", { "a.csv": content }))).rejects.toThrow(message);
});

test.each([
  ["rider,bike,days\nR-7,,2", /Cell B2 \(bike\): It is empty/],
  ["rider,bike\nR-7,B-1", /Row 1 names no column "days"/],
])("a template refuses the rows %j", async (content, message) => {
  await expect(loadScenario(withKeys(TEMPLATE, { "tasks/cases.csv": content }))).rejects.toThrow(message);
});

test("a file under tasks/ that nothing reads is a warning, and the error when there is no task", async () => {
  const folder = withKeys("", { "tasks/cases.csv": "id", "tasks/README.md": "" });
  const { problems } = await checkScenario(await loadScenario(folder), { seeds: 0, quick: true });
  expect(problems).toMatchObject([{ code: "unread_file", severity: "warning", file: join(folder, "tasks/cases.csv") }]);
  await expect(loadScenario(edit(folder, { "tasks/weekend.yaml": null }))).rejects.toThrow(/cases.csv: .*tasks_from/);
});

test.each([
  ["{ tool: rent_bike, arguments: { rider_id: R-7, bike_id: B-2, days: 1 }, fails: true }", undefined],
  ["{ tool: list_bikes, arguments: { kind: city }, fails: true }", /has "fails: true", but the call goes through/],
  ["{ tool: rent_bik, fails: true }", /rent_bik\b.* fails/],
])("the step %s passes only if an existing tool refuses it", async (step, message) => {
  const solution = `solution:\n  - { tool: verify_rider, arguments: { rider_id: R-7 } }\n  - ${step}\n`;
  const rent = "  - { tool: rent_bike, arguments: { rider_id: R-7, bike_id: B-1, days: 1 } }";
  const folder = withKeys("", {
    "tasks/weekend.yaml": `request: Hi\nexpect: unchanged\n${solution}`,
    "tasks/derived.yaml": `request: Ho\n${solution}${rent}`,
  });
  const { problems } = await checkScenario(await loadScenario(folder), { seeds: 0, quick: true, baselines: true });
  const problem = message && { code: "solution_breaks", message: expect.stringMatching(message) };
  expect(problems).toMatchObject(problem ? [problem, problem] : []);
});
