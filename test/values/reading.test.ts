import { expect, test } from "vitest";
import { eraseValue, readValues, spokenText, type Value } from "../../src/values/index.js";

/** A value, the texts that hold it, and texts that don't. Texts are parted by " ¦ ". */
const CASES: [Value, string, string][] = [
  [
    1234.5,
    "$1,234.50 ¦ 1.234,50 € ¦ EUR 1 234,50 ¦ 1234.50USD ¦ EUR1234.5 ¦ CHF 1’234.50 ¦ \\$1,234.50",
    "11,234.50 ¦ 1234.55 ¦ 1234",
  ],
  [
    10,
    "10. ¦ $10.00 ¦ 10% ¦ a 10-day window ¦ 5-10 days ¦ x10 ¦ 10kg ¦ ten bikes ¦ dieci ¦ #10 ¦ 5,10,15 ¦ $10 March fee ¦ 10 may be enough ¦ １０ ¦ -$10 ¦ 10. Shall I? ¦ Total:**10**",
    "100 ¦ 10.5 ¦ 0.10 ¦ R-10 ¦ SAVE10 ¦ 10 March ¦ March 10 ¦ 10:30 ¦ 2026-10-01 ¦ the 10th ¦ 10,000 ¦ 10 pm ¦ seat 10A ¦ 1.10.3 ¦ 555-10-1234 ¦ bo10@x.org ¦ 10k ¦ often ¦ 010 ¦ 8–10 March ¦ 1*0",
  ],
  [
    1234,
    "1,234 ¦ 1.234 ¦ 1 234 ¦ milleduecentotrentaquattro ¦ one thousand two hundred and thirty-four",
    "1.2340 ¦ 1234,5",
  ],
  [1.234, "1.234 ¦ 1,234 €", "$1,234 ¦ 1234"],
  [
    1,
    "one bike ¦ only one. ¦ un giorno ¦ ne resta uno. ¦ 1 set of keys",
    "One moment ¦ this one ¦ One catch: none ¦ if you have one. ¦ un attimo ¦ 1,000 ¦ 1. Pay\n2. Ride ¦ twenty-one",
  ],
  [
    2,
    "two ¦ due giorni ¦ due camere ¦ per le 2 notti ¦ Ho aggiunto due caschi ¦ 2 100 W bulbs",
    "the amount due ¦ It is due before noon ¦ due today ¦ $5 due online ¦ alle 2 di domani ¦ a) x: 1) pay, 2) ride",
  ],
  [6, "sei notti ¦ ne restano sei. ¦ per sei bici ¦ March 4 and 6 helmets", "sei sicuro? ¦ se sei d'accordo ¦ Ci sei?"],
  [
    24,
    "twenty-four ¦ twenty four ¦ ventiquattro ¦ 4 March, $24 ¦ March 4, 24 euros",
    "24 dollars and 50 cents ¦ <think>24</think>No.",
  ],
  [24.5, "24 dollars and 50 cents ¦ 24 euro e 50.", "24 euro e 50 punti"],
  [0.5, "$.50 ¦ 0,5 ¦ 50 cents", "5 ¦ 50"],
  [180, "centottanta ¦ a hundred and eighty", "centotto"],
  [1_500_000, "$1.5M ¦ 1,5 milioni", "1.5"],
  [1000, "mille euro ¦ 1k", "Grazie mille!"],
  [0.1 + 0.2, "0.30", "0.31"],
  ["12.50", "12,5 €", "12.51 ¦ 1250"],
  ["0042", "code 0042 ¦ **0042**", "42 ¦ 10042"],
  ["4242", "ending in 4242 ¦ ****4242 ¦ xxxx4242 ¦ XXXX-4242 ¦ $4,242", "42424 ¦ 4242.5 ¦ R-4242"],
  ["123456", "123 456 ¦ 12.34.56 ¦ 12-34-56", "$1,234.56 ¦ 1234,56"],
  ["4111111111111111111", "4111 1111 1111 1111 111", "4111111111111111112"],
  [
    "2026-03-04",
    "4 March ¦ the 4th of March ¦ March the fourth ¦ Mar. 4th, 2026 ¦ mercoledì 4 marzo del 2026 ¦ quattro marzo ¦ 4–6 March ¦ March 2-4 ¦ dal 4 al 6 marzo ¦ 2, 4 e 6 marzo ¦ 04-Mar-26 ¦ 03/04/2026 ¦ 4.3.2026 ¦ il 04.03 ¦ 2026/03/04 ¦ 2026-03-04T10:00:00Z ¦ due March 4 ¦ 4 March 10:30 ¦ 28 Feb-4 March ¦ February 1 – March 4 ¦ Feb 1 – Mar 4 ¦ lun 2 – mar 4 mar ¦ It costs 24. March 4 is free",
    "4 March 2027 ¦ March 4, 2025 ¦ 14 March ¦ March 40 ¦ March 2026 ¦ 4 May ¦ 2–6 March ¦ 4.03 ¦ 4 March – 6 April 2027 ¦ mar 4 ago ¦ $4 March",
  ],
  [
    "2026-03-01",
    "1° marzo ¦ 1°/03/2026 ¦ 01MAR2026 ¦ 1º marzo ¦ primo marzo ¦ the first of March ¦ March 1st",
    "twenty-first of March",
  ],
  ["2026-02-26", "Feb 26 and 30/05/2038 ¦ from 26 Feb to 26 Feb 2027", "26 Feb 2027"],
  ["2026-06-02", "due giugno ¦ 2 giu", "originally due **June 4**"],
  ["2026-12-30", "30 Dec – 2 Jan 2027", "30 Dec 2027"],
  [
    "17:30",
    "17:30 ¦ 5:30 pm ¦ 5.30PM ¦ 17.30 ¦ 5:30 ¦ alle cinque e mezza ¦ alle 17 e 30 ¦ 2026-03-04T17:30:00Z ¦ 16:00-17:30",
    "5:30 am ¦ 05:30 ¦ €17.30 ¦ 17:35",
  ],
  ["17:00", "5pm ¦ 5 p.m. ¦ alle 17 ¦ at 5. ¦ five o'clock ¦ 3-5 pm", "17 ¦ at 5 items"],
  ["00:00", "midnight ¦ 12 am ¦ 24:00", "12 pm ¦ Midnight Blue"],
  [
    "RMA-0007",
    "rma 0007 ¦ RMA\u20110007 ¦ **RMA-0007** ¦ `RMA-0007`. ¦ RMA0007 ¦ RMA-**0007** ¦ RMA #0007 ¦ l'RMA-0007",
    "RMA-00071 ¦ RMA-7 ¦ XRMA-0007 ¦ RMA-0007-2",
  ],
  ["A-10", "seat A 10. ¦ A10 is free", "a 10% fee ¦ a 10-day window ¦ a $10 fee"],
  ["R-7", "R7 ¦ (r-7)", "for 7 days ¦ R-70 ¦ R-7.5"],
  [
    "bo@example.org",
    "Bo@Example.org. ¦ <bo@example.org> ¦ [mail](mailto:bo@example.org)",
    "jim.bo@example.org ¦ jim_bo@example.org ¦ bo@example.org.uk ¦ bo, example.org",
  ],
  ["+39 333 123 4567", "+393331234567 ¦ 333-123-4567 ¦ (+39) 333 12 34 567", "333 123 4568 ¦ 333 123 45678"],
  ["Niccolò D'Amico", "NICCOLO D’AMICO ¦ Niccolo\u0300\n d'Amico's", "Niccolò D'Amicone"],
  ["Ann", "Ann's", "Anna ¦ planned ¦ an n"],
  ["store credit", "Store-credit ¦ store_credit", "restore credit ¦ the store. Credit is next"],
  ["東京", "行き先は東京です", "京都"],
];

test.each(CASES)("%s is heard in its spellings and in no others", (value, holding, others) => {
  expect(holding.split(" ¦ ").filter((text) => !readValues(text).holds(value))).toEqual([]);
  expect(others.split(" ¦ ").filter((text) => readValues(text).holds(value))).toEqual([]);
});

test("an empty value is in no message", () => {
  expect(readValues("Hello. ").holds(" ")).toBe(false);
});

test.each([
  ["<think>a</think>\nHello", "Hello"],
  ["A<THINK>b</THINK> c<think>d</think>", "A c"],
  ["Hello <think>never closed", "Hello"],
  ["opened by the template</think>Hello", "Hello"],
  ["<think>a</think>Hello</think> there", "Hello there"],
  [" 1 < 2 ", " 1 < 2 "],
])("%j is spoken as %j", (text, spoken) => {
  expect(spokenText(text)).toBe(spoken);
});

test("a very long message is read at both ends, and no number is made by the cut", () => {
  const filler = "word ".repeat(10_000);
  const reading = readValues(`$24 ${filler} $25 ${filler} $26`);
  expect([24, 25, 26].map((value) => reading.holds(value))).toEqual([true, false, true]);
  for (const shift of ["", " ", "  ", "   "]) {
    const cut = readValues(`${shift}${"777;".repeat(5000)}`);
    expect([7, 77].map((value) => cut.holds(value))).toEqual([false, false]);
  }
});

test("erasing takes out every spelling and leaves the rest as it was", () => {
  expect(eraseValue("È **$24.00** (twenty-four), not 240, until 24 March.", 24)).toBe(
    "È **$…** (…), not 240, until 24 March.",
  );
  expect(eraseValue("From 4–6 March, ref `rma 0007`", "2026-03-04")).toBe("From …–6 March, ref `rma 0007`");
  expect(eraseValue("It is 2<think>hm</think>4.", 24)).toBe("It is ….");
  expect(eraseValue("Ref `rma 0007`.", "RMA-0007")).toBe("Ref `…`.");
});
