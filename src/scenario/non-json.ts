import type { Path } from "../errors/index.js";
import type { Source } from "../files/index.js";

const DEEPEST = 64;

/** The way to the first value that JSON can't hold, and what it is. An undefined field counts as absent. */
function findNonJson(value: unknown, depth: number): [Path, string] | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return;
  if (typeof value !== "object") return [[], typeof value === "number" ? String(value) : typeof value];
  const isList = Array.isArray(value);
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (!isList && tag !== "Object") return [[], `a ${tag}`];
  if (depth > DEEPEST) return [[], "a value that holds itself"];
  for (const key of Object.keys(value)) {
    const item: unknown = Reflect.get(value, key);
    const found = item === undefined && !isList ? undefined : findNonJson(item, depth + 1);
    if (found) return [[isList ? Number(key) : key, ...found[0]], found[1]];
  }
  return undefined;
}

/** For rows that code made: a Date or NaN there would be stored or compared as something else. */
export function refuseNonJson(source: Source, path: Path, value: unknown): void {
  const found = findNonJson(value, 0);
  if (found) throw source.error([...path, ...found[0]], `This is ${found[1]}, and rows hold only JSON values.`);
}
