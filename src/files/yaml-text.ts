import { Document, isScalar, Scalar, type ScalarTag, visit } from "yaml";
import { isExactNumber, isNumber } from "../world/index.js";

const isPastSafe = (value: unknown): boolean => isNumber(value) && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;

/** Without a tag, `readYaml` takes a number past 2^53 for text. */
const LONG_NUMBER: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  // The library prefers a tag that has a test. This one is never used to read.
  test: /(?!)/,
  identify: (value) => isExactNumber(value) || isPastSafe(value),
  resolve: (text) => text,
  stringify: ({ value }) =>
    isPastSafe(value) ? `!!${/[.e]/.test(`${value}`) ? "float" : "int"} ${value}` : `${value}`,
};

/** YAML that `readYaml` reads back as the same value. */
export function yamlText(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false, customTags: (tags) => [LONG_NUMBER, ...tags] });
  visit(document, {
    Pair(_, { key }) {
      // Without quotes it would merge.
      if (isScalar(key) && key.value === "<<") key.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 120 });
}
