import { type Finding, gradeEffects, type Outcome, outcomeOf } from "../../../grading/index.js";
import { diffTables, type Tables } from "../../../world/index.js";
import { withGeneratedIds, withIdLists } from "./generated-ids.js";
import { keyedSpecs, mapTables, reportOf, type ServerEffects, stableRow } from "./server-effects.js";

export interface StateComparison {
  readonly expected: Outcome;
  readonly findings: readonly Finding[];
  readonly progress: number;
  /**
   * How the state compares with the golden one: `equal` by the benchmark's hash, or else the same records under other
   * generated ids, the very same records in another order, or `different`.
   */
  readonly state: "equal" | "ids_only" | "order_only" | "different";
}

/** Compares a server's final state with the golden one, row by row. Returns undefined if it reports no such states. */
export function compareStates(serverEffects: ServerEffects): StateComparison | undefined {
  const { answer, states: reported, touched } = reportOf(serverEffects);
  if (!reported) return undefined;
  const models = serverEffects.tables;
  const hashedView = (tables: Tables): Tables =>
    mapTables(tables, touched, (row, table) => stableRow(row, models[table]));
  const states = {
    initial: hashedView(reported.initial),
    result: hashedView(reported.result),
    golden: hashedView(reported.golden),
  };
  const specs = withGeneratedIds(keyedSpecs(touched, models), states);
  const before = withIdLists(states.initial, specs);
  const expected = outcomeOf(diffTables(before, withIdLists(states.golden, specs), specs), specs);
  if (answer.result_db_hash === answer.golden_db_hash) return { expected, findings: [], progress: 1, state: "equal" };

  const effects = diffTables(before, withIdLists(states.result, specs), specs);
  const { findings, progress } = gradeEffects(effects, [expected], specs);
  if (findings.length > 0) return { expected, findings, progress, state: "different" };
  const idsDiffer = diffTables(states.golden, states.result, specs).length > 0;
  return { expected, findings, progress, state: idsDiffer ? "ids_only" : "order_only" };
}
