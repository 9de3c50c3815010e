import { z } from "zod";
import { argumentCheck, type Tool, type ToolSpec } from "../../backends/index.js";
import { schemaProblemSummary } from "../../errors/index.js";
import { type Json, listOf, objectOf } from "../../world/index.js";
import type { Flaw } from "../problem.js";
import { quoteValue } from "../values.js";

/**
 * Says why the tool would refuse the example, if it would. An in-process tool's zod schema is preferred, because it
 * also has the refinements that JSON Schema can't express.
 */
function validateExample(
  example: Json,
  field: string,
  spec: ToolSpec,
  inProcess: Tool | undefined,
): string | undefined {
  if (inProcess?.input instanceof z.ZodObject) return schemaProblemSummary(inProcess.input.shape[field], example);
  return argumentCheck({ ...spec.inputSchema, required: [] })?.({ [field]: example });
}

/** Reports `examples` in a tool's schema that the tool itself would refuse. Agents and forms copy those examples. */
export function* exampleFlaws(spec: ToolSpec, inProcess: Tool | undefined): Generator<Flaw> {
  for (const [field, schema] of Object.entries(objectOf(spec.inputSchema.properties))) {
    const examples = listOf(objectOf(schema).examples);
    for (const example of examples) {
      const problem = validateExample(example, field, spec, inProcess);
      if (!problem) continue;
      const topic = `${spec.name}.${field}`;
      yield {
        code: "bad_example",
        topic,
        message: `The example ${quoteValue(example)} of ${topic} is refused. ${problem}`,
      };
    }
  }
}
