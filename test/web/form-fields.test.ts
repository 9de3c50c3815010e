import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { argumentsField, fillForm, inputValueOf } from "../../src/web/form-fields.js";

const form = argumentsField({
  $defs: { Size: { enum: ["S", 2] }, Tree: { type: "array", items: { $ref: "#/$defs/Tree" } } },
  properties: {
    id: { type: "string" },
    count: { anyOf: [{ type: "integer" }, { type: "null" }] },
    size: { anyOf: [{ $ref: "#/$defs/Size" }, { type: "null" }] },
    gift: { type: ["boolean", "null"] },
    items: { type: "array" },
    lines: { type: "array", items: { type: "object", properties: { sku: { type: "string" }, n: { type: "number" } } } },
    tree: { $ref: "#/$defs/Tree" },
  },
});

test("a form gives each argument its schema's type, and leaves out the empty ones", () => {
  expect(form.parts.map(({ control }) => control).join()).toBe("text,number,choice,choice,json,list,list");
  const typed = { id: "007", count: "0", size: "1", gift: "1", items: "[1]", lines: [{ sku: "a", n: "2" }, ""] };
  const args = { id: "007", count: 0, size: 2, gift: false, items: [1], lines: [{ sku: "a", n: 2 }] };
  expect(inputValueOf(form, typed)).toEqual(args);
  expect(inputValueOf(form, fillForm(form, args))).toEqual(args);
});

test("broken JSON is refused by its argument's name", () => {
  expect(() => inputValueOf(form, { items: "[1," })).toThrow("items is not valid JSON.");
});

test.each([{ other: 1 }, { id: 7 }, { id: "a\nb" }, { count: "7" }, { size: "XL" }, { lines: [{ colour: "red" }] }])(
  "%j stays JSON, since the form would change it",
  (args) => expect(() => fillForm(form, args)).toThrow(`The form can't hold ${Object.keys(args)[0]}`),
);

test("no argument of the retail tools has to be typed as JSON", async () => {
  const controls = (field) => [field.control, ...field.parts.flatMap(controls)];
  const tools = await (await loadScenario("retail")).listTools();
  const used = tools.flatMap(({ inputSchema }) => controls(argumentsField(inputSchema)));
  expect(used).toContain("list");
  expect(used).not.toContain("json");
});
