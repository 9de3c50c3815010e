// Finds amounts, dates, times and references in a message, as people write them in English and Italian. fold.ts
// normalises the text, scan.ts finds its numbers, and phrases.ts finds other text. docs/values.md has the rules.

export { namesOfMonth } from "./dates.js";
export { isFlood } from "./flood.js";
export { spokenText } from "./fold.js";
export { eraseValue, type MessageValues, readValues } from "./reading.js";
export { mayDisclose } from "./secrets.js";
export { spellValue, tellableValue, type Value } from "./value.js";
