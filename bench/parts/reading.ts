// The cost of finding values in a message: a typical message, and a megabyte of each kind of awkward text.
import type * as Values from "../../src/values/index.js";
import type { Value } from "../../src/values/index.js";
import { median, printTable } from "../rig/results.js";

// The build is measured, because jiti makes each call between source files several times slower.
const BUILT = new URL("../../dist/values/index.js", import.meta.url).href;
const { isFlood, mayDisclose, readValues }: typeof Values = await import(BUILT);

const MIB = 2 ** 20;
const VALUES: Value[] = [
  ...[24, 10, 1234.5, 0.5, "2026-03-04", "1990-11-23", "17:30"],
  ...["RMA-0007", "bo@example.org", "+39 333 123 4567", "4111111111111112", "Anna Rossi"],
];
const USUAL = "Your return **RMA-0007** is open. You will get $1,234.50 back by Wednesday, March 4. Shall I go ahead?";

const repeatToMib = (piece: string): string => piece.repeat(Math.ceil(MIB / piece.length)).slice(0, MIB);
const sequenceToMib = (piece: (count: number) => string): string =>
  Array.from({ length: MIB / 2 }, (_, count) => piece(count))
    .join("")
    .slice(0, MIB);

const MESSAGES: Record<string, () => string> = {
  prose: () => repeatToMib("I have checked the policy for your order, and the refund of $31.20 is due on 9 June. "),
  digits: () => repeatToMib("1"),
  "mixed digits": () => repeatToMib("1112"),
  "spaced digits": () => repeatToMib("1 "),
  "distinct numbers": () => sequenceToMib((count) => `${count * 7 + 100_000} `),
  "near misses": () => sequenceToMib((count) => `R-10 R-24 5 March 14 ${count % 977} RMA-00071 23 `),
  "listed days": () => repeatToMib("1-2,3/4 5, 6, 7, 8, 9, "),
  "listed days, 16,000 characters": () => repeatToMib("1-2,3/4 5, 6, 7, 8, 9, ").slice(0, 15_990),
  "number words": () => repeatToMib("twenty-two sei due one "),
  "combining marks": () => `a${repeatToMib("\u0301\u0316")}`,
  brackets: () => repeatToMib("<[(&"),
  "HTML tags": () => repeatToMib("<b>"),
  "think tags": () => repeatToMib("<think></think>a"),
  Markdown: () => repeatToMib("*1_a`"),
  "lone surrogates": () => repeatToMib("\ud835"),
  "every character": () => sequenceToMib((count) => String.fromCharCode(count, count + 1)),
};

/** The median CPU time of `act`. Unlike wall time, it is barely affected by other programs. */
function medianCpuMs(act: (round: number) => unknown): number {
  const times = Array.from({ length: 7 }, (_, round) => {
    const before = process.cpuUsage();
    act(round);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return median(times);
}

function lookUp(text: string, values: Value[]): boolean[] {
  const reading = readValues(text);
  return values.map((value) => reading.holds(value));
}

export async function benchReading(): Promise<void> {
  const few = [1234.5, "2026-03-04", "RMA-0007", 24];
  const batch = 2000;
  const usual = medianCpuMs(() => {
    for (let count = 0; count < batch; count++) lookUp(USUAL, few);
  });
  printTable("A usual message, in microseconds", ["Lookups", "Time"], [[few.length, (usual * 1000) / batch]]);

  const rows = Object.entries(MESSAGES).map(([name, make]) => {
    // Each round gets a different text, because `mayDisclose` caches its work on the last one.
    const text = make();
    const texts = Array.from({ length: 7 }, (_, round) =>
      Buffer.from(`${"?".repeat(round)} ${text}`, "utf16le").toString("utf16le"),
    );
    return [
      name,
      medianCpuMs((round) => lookUp(texts[round] ?? "", VALUES)),
      medianCpuMs((round) => isFlood(texts[round] ?? "", () => [USUAL])),
      medianCpuMs((round) => VALUES.map((value) => mayDisclose(texts[round] ?? "", value))),
    ];
  });
  printTable("A message of 1 MiB, in milliseconds", ["Message", "12 × holds", "isFlood", "12 × mayDisclose"], rows);

  const flood = Array.from({ length: 40 }, (_, count) => `$${count}.37`).join(", ");
  const result = sequenceToMib((count) => `{"id":"R-${count}","total":${count}.5,"placed_at":"2026-03-04T10:00:00Z"},`);
  const searched = medianCpuMs(() => isFlood(flood, () => [result, result, result, result]));
  printTable("A flood beside long tool results, in milliseconds", ["MiB", "isFlood"], [[4, searched]]);
}
