import { defineTool, ToolError, z } from "afterstate";

const plain = (name: string, run: () => string) => defineTool({ name, description: name, input: z.object({}), run });

/** A schema with each keyword that a server must hand on untouched. */
const inputSchema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { $anchor: "addressDef", type: "object" } },
  properties: { address: { $ref: "#/$defs/address" }, gift: { type: "boolean" } },
  allOf: [{ anyOf: [{ required: ["address"] }, { required: ["gift"] }] }],
  if: { required: ["gift"] },
  // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
  then: { required: ["address"] },
  else: { maxProperties: 1 },
  additionalProperties: false,
};

export default [
  plain("test_simple_text", () => "Some text."),
  plain("test_error_handling", () => {
    throw new ToolError("Not today.");
  }),
  { ...plain("json_schema_2020_12_tool", () => "OK"), inputSchema },
  defineTool({
    name: "keep_word",
    description: "Keeps a word, and says how many are kept.",
    input: z.object({ word: z.string() }),
    run({ word }, { world }) {
      world.table("words").insert({ id: word });
      return `${world.table("words").all().length} kept`;
    },
  }),
];
