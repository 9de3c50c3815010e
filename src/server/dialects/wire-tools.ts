import type { ToolSpec } from "../../backends/index.js";
import type { WireTool } from "../../protocol/index.js";
import { markConstant } from "../../world/index.js";

const converted = new WeakMap<readonly ToolSpec[], readonly WireTool[]>();

export function wireTools(tools: readonly ToolSpec[]): readonly WireTool[] {
  let wire = converted.get(tools);
  wire ??= markConstant(
    tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
  );
  converted.set(tools, wire);
  return wire;
}
