// A report as a list of sections, and its renderers for the terminal and for Markdown.
import Table from "cli-table3";
import { plainLine } from "./plain-text.js";

/** Part of a report, laid out but not yet in any syntax. Its strings are raw: each renderer makes them safe. */
export interface Section {
  readonly title: string;
  readonly text?: string | undefined;
  readonly items?: readonly string[] | undefined;
  readonly table?: SectionTable | undefined;
  /** The lines of a unified diff. */
  readonly diff?: readonly string[] | undefined;
}

export interface SectionTable {
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** How many leading columns hold names. The rest hold figures, and align right. */
  readonly names: number;
}

/** A heading and how to fill its cell. */
export type Column<T> = readonly [head: string, cell: (row: T) => string];

export function tableOf<T>(rows: readonly T[], columns: readonly Column<T>[], names = 1): SectionTable {
  return { head: columns.map(([head]) => head), rows: rows.map((row) => columns.map(([, cell]) => cell(row))), names };
}

const BORDERS = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_BORDERS = Object.fromEntries(
  [...BORDERS, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((part) => [part, ""]),
);

function terminalTable({ head, rows, names }: SectionTable): string[] {
  const table = new Table({
    head: head.map(plainLine),
    chars: { ...NO_BORDERS, middle: "  " },
    colAligns: head.map((_, at) => (at < names ? "left" : "right")),
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  for (const row of rows) table.push(row.map(plainLine));
  return table.toString().split("\n");
}

export function renderTerminal(sections: readonly Section[]): string {
  const blocks = sections.map(({ title, text, items = [], table, diff = [] }) => {
    const body = [
      ...(table ? terminalTable(table) : []),
      ...items.map((item) => `- ${plainLine(item)}`),
      ...(text ? [plainLine(text)] : []),
      ...diff.map(plainLine),
    ];
    return [plainLine(title), ...body.map((line) => `  ${line}`.trimEnd())].join("\n");
  });
  return `${blocks.join("\n\n")}\n`;
}

/**
 * Escapes Markdown. A word joiner (U+2060) also stops sites such as GitHub from turning text into links, mentions and
 * emoji.
 */
function markdownText(text: string): string {
  return plainLine(text)
    .trim()
    .replace(/(?<!pass)@|#(?=\d)|:(?=\/\/|\w+:)|(?<=www)\./gi, "$&\u2060")
    .replace(/[\\`*_[\]<>|~&$#!]|^[-+](?!\d)/g, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

function markdownTable({ head, rows, names }: SectionTable): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const rule = head.map((_, at) => (at < names ? "---" : "---:"));
  return [head.map(markdownText), rule, ...rows.map((row) => row.map(markdownText))].map(line).join("\n");
}

/** A diff as a code block. Its fence is longer than any run of backticks inside, so no line can close it. */
function markdownDiff(lines: readonly string[]): string {
  const text = lines.map(plainLine).join("\n");
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length + 1), 3));
  return `${fence}diff\n${text}\n${fence}`;
}

export function renderMarkdown(sections: readonly Section[]): string {
  const blocks = sections.flatMap(({ title, text, items = [], table, diff }) => [
    `### ${markdownText(title)}`,
    table && markdownTable(table),
    items.map((item) => `- ${markdownText(item)}`).join("\n"),
    text && markdownText(text),
    diff && markdownDiff(diff),
  ]);
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
