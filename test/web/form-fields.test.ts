import { expect, test } from "vitest";
import { formArguments, formFields } from "../../src/web/form-fields.js";

const fields = formFields({
  $defs: { Size: { enum: ["S", 2] } },
  properties: {
    id: { type: "string" },
    count: { anyOf: [{ type: "integer" }, { type: "null" }] },
    size: { anyOf: [{ $ref: "#/$defs/Size" }, { type: "null" }] },
    gift: { type: ["boolean", "null"] },
    items: { type: "array" },
    note: { type: "string" },
  },
});

test("a form gives each argument its schema's type, and leaves out the empty ones", () => {
  expect(fields.map(({ control }) => control)).toEqual(["text", "number", "choice", "choice", "json", "text"]);
  const typed = { id: "007", count: "0", size: "1", gift: "1", items: "[1]", note: "" };
  expect(formArguments(fields, (name) => typed[name])).toEqual({
    id: "007",
    count: 0,
    size: 2,
    gift: false,
    items: [1],
  });
});

test("broken JSON is refused by its argument's name", () => {
  expect(() => formArguments(fields, (name) => (name === "items" ? "[1," : ""))).toThrow("items is not valid JSON.");
});
