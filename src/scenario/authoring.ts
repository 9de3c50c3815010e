// The part of "afterstate" that a scenario's own code can import. It is separate from src/index.ts because the loader
// hands these exports to scenario modules.
export { z } from "zod";
export type { Fact, LaterRequest, Offer, UserBrief } from "../actors/index.js";
export type { Tool, ToolContext } from "../backends/index.js";
export { ToolError } from "../errors/index.js";
export type { CallPattern, Conduct, Outcome } from "../grading/index.js";
export { type CopyContext, RowError, type StartingRows, type Store, type StoreCopy } from "../stores/index.js";
export type { Value } from "../values/index.js";
export {
  type Clock,
  type ExactNumber,
  isExactNumber,
  type Json,
  type JsonObject,
  numberFrom,
  parseJson,
  Random,
  type Row,
  stringifyJson,
  type Table,
  type TableRef,
  type World,
} from "../world/index.js";
export {
  type ComputedTask,
  defineFamily,
  defineTask,
  type Expect,
  type Family,
  type GeneratedTask,
  type GeneratorContext,
} from "./define/family.js";
export { defineTable, type RowOf } from "./define/table.js";
export { defineTool } from "./define/tool.js";
export type { SolverAgent } from "./solver.js";
