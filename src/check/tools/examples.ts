import { z } from "zod";
import { argumentCheck, type Tool, type ToolSpec } from "../../backends/index.js";
import { schemaProblemSummary } from "../../errors/index.js";
import { type Json, listOf, objectOf } from "../../world/index.js";
import { type Flaw, shown } from "../problem.js";

/** An in-process tool's own schema also knows the refinements that JSON Schema can't say. */
function complaintAbout(example: Json, field: string, spec: ToolSpec, own: Tool | undefined): string | undefined {
  if (own?.input instanceof z.ZodObject) return schemaProblemSummary(own.input.shape[field], example);
  return argumentCheck({ ...spec.inputSchema, required: [] })?.({ [field]: example });
}

/** `examples` of a tool's arguments that the tool itself would refuse. Agents and forms copy them. */
export function* exampleFlaws(spec: ToolSpec, own: Tool | undefined): Generator<Flaw> {
  for (const [field, schema] of Object.entries(objectOf(spec.inputSchema.properties))) {
    const examples = listOf(objectOf(schema).examples);
    for (const example of examples) {
      const complaint = complaintAbout(example, field, spec, own);
      if (!complaint) continue;
      const topic = `${spec.name}.${field}`;
      yield {
        code: "bad_example",
        topic,
        message: `The example ${shown(example)} of ${topic} is refused. ${complaint}`,
      };
    }
  }
}
