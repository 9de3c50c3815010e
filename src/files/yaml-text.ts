import { Document, isScalar, Scalar, type ScalarTag, visit } from "yaml";
import { isExactNumber, isNumber } from "../world/index.js";

const isBeyondSafeInteger = (value: unknown): boolean =>
  isNumber(value) && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;

/**
 * Writes a number with all its digits. One past 2^53 gets an explicit tag, without which `readYaml` reads it as text.
 */
const LONG_NUMBER: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  // When writing, the library prefers a tag that has a `test`. This one matches nothing, since it is never used to
  // read.
  test: /(?!)/,
  identify: (value) => isExactNumber(value) || isBeyondSafeInteger(value),
  resolve: (text) => text,
  stringify: ({ value }) =>
    isBeyondSafeInteger(value) ? `!!${/[.e]/.test(`${value}`) ? "float" : "int"} ${value}` : `${value}`,
};

/** YAML that `readYaml` reads back as the same value. */
export function yamlText(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false, customTags: (tags) => [LONG_NUMBER, ...tags] });
  visit(document, {
    Pair(_, { key }) {
      // Without quotes, YAML would read this key as a merge.
      if (isScalar(key) && key.value === "<<") key.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 120 });
}
