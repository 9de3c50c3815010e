// The in-memory tables that tools work on, with copy-on-write state and the effects of each change. It also holds the
// pure basics that they rest on: JSON that keeps long numbers exact, the virtual clock and seeded randomness.
export { diffTables } from "./diff-tables.js";
export type { Effect } from "./effect.js";
export {
  type ExactNumber,
  isExactNumber,
  isNumber,
  isWhole,
  longInteger,
  markedJson,
  numberFrom,
  parseJson,
  stringifyJson,
} from "./exact-number.js";
export {
  canonicalJson,
  deeperThan,
  excessParts,
  holdsExact,
  holdsLeaf,
  isJsonObject,
  type Json,
  type JsonObject,
  listOf,
  MAX_JSON_PARTS,
  maxExactNumbers,
  objectOf,
  ownValue,
  withDoubles,
} from "./json.js";
export { jsonText, markConstant, shortJsonBytes } from "./json-encoder.js";
export { memoize } from "./memoize.js";
export { noteNumberTypes, parseWithNumberTypes, pythonJson, withNumberTypes } from "./python-numbers.js";
export { Random } from "./random.js";
export { frozenRow, invalidKeyField, keyOf, type MapKey, mapKeyOf } from "./row.js";
export { parseWithRounding, roundingProblems } from "./schema-fit.js";
export { type ColumnType, type Row, type TableSpec, type TableSpecs, type Tables, WHOLE_ROW } from "./table-spec.js";
export { type Clock, clockAt, Table, type TableRef, World } from "./world.js";
export { baseSnapshot, type Snapshot, WorldState } from "./world-state.js";
