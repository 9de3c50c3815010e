// Parses and validates a task's `expect`.
import { z } from "zod";
import { didYouMean, type ValuePath } from "../../errors/index.js";
import { parseAt, type ValueSource } from "../../files/index.js";
import {
  changesNothing,
  EFFECT_KINDS,
  type Expectation,
  expectationProblems,
  type Outcome,
  UNCHANGED,
} from "../../grading/index.js";
import { isJsonObject, type TableSpecs } from "../../world/index.js";
import { outcomeSchema } from "../format/task-file.js";

const anyOfSchema = z.strictObject({ any_of: z.array(z.unknown()).min(1, "List at least one outcome.") });

/** The tables that a task may refer to. */
export interface KnownTables {
  readonly specs: TableSpecs;
  /** Whether other tables are allowed too, because an external server may have some that scenario.yaml omits. */
  readonly open: boolean;
}

export function checkTableName(source: ValueSource, path: ValuePath, name: string, { specs, open }: KnownTables): void {
  if (open || Object.hasOwn(specs, name)) return;
  const fix = didYouMean(name, Object.keys(specs)) || ' Declare it under "tables".';
  throw source.error(path, `scenario.yaml has no table "${name}".${fix}`);
}

function readOutcome(source: ValueSource, path: ValuePath, value: unknown, tables: KnownTables): Outcome {
  if (value === "unchanged") return UNCHANGED;
  if (typeof value === "string") throw source.error(path, 'Write "unchanged", or list the expected effects.');
  const outcome = parseAt(source, path, outcomeSchema, value ?? {});
  if (changesNothing(outcome) && outcome.rubrics.length === 0) {
    throw source.error(path, 'This expects nothing. List the effects, or write "unchanged" if doing nothing is right.');
  }
  for (const kind of EFFECT_KINDS) {
    for (const name of Object.keys(outcome[kind])) checkTableName(source, [...path, kind, name], name, tables);
  }
  return outcome;
}

/** Reads a task's `expect`, from a file or a generator. */
export function readExpect(source: ValueSource, value: unknown, tables: KnownTables): Expectation {
  const several = isJsonObject(value) && "any_of" in value;
  const pathOf = (index: number): ValuePath => (several ? ["expect", "any_of", index] : ["expect"]);
  const written = several ? parseAt(source, ["expect"], anyOfSchema, value).any_of : [value];
  const expectation = written.map((each, index) => readOutcome(source, pathOf(index), each, tables));
  const [problem] = expectationProblems(expectation, tables.specs);
  if (!problem) return expectation;
  const [index, ...rest] = problem.path;
  throw source.error([...pathOf(Number(index)), ...rest], problem.message);
}
