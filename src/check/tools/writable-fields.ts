import { type Expectation, isGeneratedKey, specOf, writtenFields } from "../../grading/index.js";
import type { Effect, Row, TableSpecs } from "../../world/index.js";
import type { Flaw } from "../problem.js";

/**
 * Remembers which sets of fields the fuzzed tools have put in new rows. An agent may fill an optional field that the
 * solution leaves out, so the solution alone doesn't show every field that needs an expected value.
 */
export class WritableFields {
  private readonly shapes = new Map<string, Map<string, readonly string[]>>();

  constructor(private readonly specs: TableSpecs) {}

  note(effects: readonly Effect[]): void {
    for (const effect of effects) {
      if (effect.kind !== "created") continue;
      const fields = this.fieldsOf(effect.table, effect.after);
      this.shapes.set(effect.table, (this.shapes.get(effect.table) ?? new Map()).set(fields.join("\0"), fields));
    }
  }

  /**
   * Reports fields that a tool can write together with those of an expected new row, but that the row doesn't mention.
   */
  *flaws(expectation: Expectation): Generator<Flaw> {
    for (const [table, rows] of expectation.flatMap(({ created }) => Object.entries(created))) {
      for (const field of rows.flatMap((row) => this.unmentionedFields(table, row))) {
        const topic = `${table}.${field}`;
        const message = `A tool can write ${topic}, and any value would pass. Expect null there, or {any: true}.`;
        yield { code: "optional_field", topic, message };
      }
    }
  }

  /** One table may hold several kinds of row, so only the shapes that have all of this row's fields are considered. */
  private unmentionedFields(table: string, row: Row): string[] {
    const named = this.fieldsOf(table, row);
    return [...(this.shapes.get(table)?.values() ?? [])]
      .filter((shape) => named.every((field) => shape.includes(field)))
      .flatMap((shape) => shape.filter((field) => !Object.hasOwn(row, field)));
  }

  private fieldsOf(table: string, row: Row): string[] {
    const spec = specOf(this.specs, table);
    return writtenFields(row, spec).filter((field) => !isGeneratedKey(spec, field));
  }
}
