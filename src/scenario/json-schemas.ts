import { z } from "zod";
import { jsonFileText } from "../files/index.js";
import { scenarioFileSchema } from "./scenario-file.js";
import { taskFileSchema } from "./task-file.js";

/** Draft 7, because that is what YAML editors read best. */
function jsonSchema(title: string, schema: z.ZodType): string {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
  return jsonFileText({ $schema, title, ...rest });
}

/** The files of `schemas/`, by name. */
export function jsonSchemas(): Record<string, string> {
  return {
    "scenario.schema.json": jsonSchema("afterstate scenario", scenarioFileSchema),
    "task.schema.json": jsonSchema("afterstate task", taskFileSchema),
  };
}
