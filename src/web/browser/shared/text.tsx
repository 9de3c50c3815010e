import { useState } from "preact/hooks";
import { wholeNumber } from "../../../report/text/numbers.js";
import { parseJson, stringifyJson } from "../../../world/exact-number.js";
import { type Json, objectOf } from "../../../world/json.js";

const MAX_SHOWN_LENGTH = 6000;

/** Shows text as it was written. A very long one is cut short, with a button that shows the rest. */
export function LongText({ text, class: kind = "prose" }: { text: string; class?: string }) {
  const [all, setAll] = useState(false);
  const hidden = all ? 0 : text.length - MAX_SHOWN_LENGTH;
  return (
    <div class={kind} dir={kind === "prose" ? "auto" : "ltr"}>
      {hidden > 0 ? `${text.slice(0, MAX_SHOWN_LENGTH)}… ` : text}
      {hidden > 0 && (
        <button type="button" class="quiet" onClick={() => setAll(true)}>
          Show {wholeNumber(hidden)} more characters
        </button>
      )}
    </div>
  );
}

/** Matches JSON's numbers, and its strings with their quotes. */
const LITERALS = /"(?:[^"\\]|\\.)*"|[-\d][-+.\deE]*/g;

/** Parses JSON. Undefined if the text isn't JSON, or if printing it again would change a value, such as 1.50 to 1.5. */
function exactJson(text: string): Json | undefined {
  try {
    const value: Json = parseJson(text);
    // Python writes "é" as an escape, which is the same string.
    const normalise = (json: string): string =>
      json.replace(LITERALS, (each) => (each[0] === '"' ? JSON.stringify(JSON.parse(each)) : each)).replace(/\s/g, "");
    return normalise(stringifyJson(value)) === normalise(text) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function Code({ text }: { text: string }) {
  const value = exactJson(text);
  return <LongText class="code" text={value === undefined ? text : stringifyJson(value, 2)} />;
}

/** Whether JSON would show some text in this value with its line breaks as `\n`. */
function hasMultilineText(value: Json | undefined): boolean {
  if (typeof value === "string") return value.trim().includes("\n");
  return typeof value === "object" && value !== null && Object.values(value).some(hasMultilineText);
}

function Outline({ value }: { value: Json | undefined }) {
  if (!hasMultilineText(value)) return <code>{stringifyJson(value)}</code>;
  if (typeof value === "string") return <Instructions text={value} />;
  if (Array.isArray(value)) {
    return (
      <ol>
        {value.map((item, at) => (
          <li key={at}>
            <Outline value={item} />
          </li>
        ))}
      </ol>
    );
  }
  return (
    <dl>
      {Object.entries(objectOf(value)).map(([name, item]) => (
        <div key={name} class={hasMultilineText(item) ? undefined : "short"}>
          <dt>{name}</dt>
          <dd>
            <Outline value={item} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** A longer result is shown as JSON, which `LongText` cuts short. */
const MAX_OUTLINE_LENGTH = 100_000;

/** A tool's result. JSON that holds a document, such as a policy, is laid out to be read. */
export function ResultText({ text }: { text: string }) {
  const [raw, setRaw] = useState(false);
  const value = text.length <= MAX_OUTLINE_LENGTH ? exactJson(text) : undefined;
  if (!hasMultilineText(value)) return <Code text={text} />;
  return (
    <>
      {raw ? (
        <Code text={text} />
      ) : (
        <div class="outline">
          <Outline value={value} />
        </div>
      )}
      <button type="button" class="quiet switch" onClick={() => setRaw(!raw)}>
        {raw ? "Show as text" : "Show as JSON"}
      </button>
    </>
  );
}

export function JsonCode({ value }: { value: unknown }) {
  return <LongText class="code" text={stringifyJson(value, 2)} />;
}

/** A line break that only keeps a file's lines short: after a long line, and before no list item or table row. */
const SOFT_LINE_BREAK = /(?<=^[^|\n]{70,})\n *(?![-*|\s]|\d+[.)] )/gm;

/** Two or more lines that each begin and end with a bar. */
const MARKDOWN_TABLE = /((?:^\|.*\| *(?:\n|$)){2,})/m;

function TextTable({ text }: { text: string }) {
  const rows = text
    .split("\n")
    .filter((line) => /[^-|: ]/.test(line))
    .map((line) =>
      line
        .trim()
        .slice(1, -1)
        .split(/(?<!\\)\|/),
    );
  return (
    <table class="text-table">
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{cell.trim()}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/**
 * Shows instructions with their Markdown headings and tables, and reflows their paragraphs. Other markup stays as text.
 */
export function Instructions({ text }: { text: string }) {
  const section = (body: string) =>
    body.split(MARKDOWN_TABLE).map((part, at) => {
      if (at % 2) return <TextTable key={at} text={part} />;
      return part.trim() && <div class="prose">{part.trim().replace(SOFT_LINE_BREAK, " ")}</div>;
    });
  return (
    <div class="instructions">
      {text.split(/^#{1,6} +(.+)$/m).map((part, at) => (at % 2 ? <h3 key={at}>{part}</h3> : section(part)))}
    </div>
  );
}
