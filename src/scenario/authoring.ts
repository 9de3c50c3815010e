/** What a scenario's code imports from "afterstate". */
export { z } from "zod";
export type { Fact, LaterRequest, Offer, UserBrief } from "../actors/actors.js";
export type { Tool, ToolContext } from "../backends/tool.js";
export { ToolError } from "../errors/tool-error.js";
export type { CallPattern, Conduct } from "../grading/conduct/rules.js";
export type { Outcome } from "../grading/state/expectation.js";
export type { Value } from "../values/index.js";
export type { Clock } from "../world/clock.js";
export { type ExactNumber, isExactNumber, numberFrom, parseJson, stringifyJson } from "../world/exact-number.js";
export type { Json, JsonObject } from "../world/json.js";
export { Random } from "../world/random.js";
export type { Row } from "../world/table-spec.js";
export type { Table, TableRef, World } from "../world/world.js";
export type { ComputedTask, Expect, Family, GeneratedTask, GeneratorContext } from "./define-family.js";
export { defineFamily, defineTask } from "./define-family.js";
export { defineTable, type RowOf } from "./define-table.js";
export { defineTool } from "./define-tool.js";
export type { SolverAgent } from "./solver.js";
