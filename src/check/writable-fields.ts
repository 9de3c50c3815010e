import { isGeneratedKey, specOf, writtenFields } from "../grading/comparison.js";
import type { Expectation } from "../grading/expectation.js";
import type { Effect } from "../world/effect.js";
import type { TableSpecs } from "../world/table-spec.js";
import type { Flaw } from "./problem.js";

/** The fields that tools have been seen to put in new rows. A solution may leave out some that an agent can fill. */
export class WritableFields {
  private readonly byTable = new Map<string, Set<string>>();

  constructor(private readonly specs: TableSpecs) {}

  note(effects: readonly Effect[]): void {
    for (const effect of effects) {
      if (effect.kind !== "created") continue;
      const spec = specOf(this.specs, effect.table);
      const fields = this.byTable.get(effect.table) ?? new Set();
      for (const field of writtenFields(effect.after, spec)) if (!isGeneratedKey(spec, field)) fields.add(field);
      this.byTable.set(effect.table, fields);
    }
  }

  /** Those that some expected new row says nothing of. */
  *flaws(expectation: Expectation): Generator<Flaw> {
    for (const [table, rows] of expectation.flatMap(({ created }) => Object.entries(created))) {
      for (const field of this.byTable.get(table) ?? []) {
        if (rows.every((row) => Object.hasOwn(row, field))) continue;
        const topic = `${table}.${field}`;
        const message = `A tool can write ${topic}, and any value would pass. Expect null there, or {any: true}.`;
        yield { code: "optional_field", topic, message };
      }
    }
  }
}
