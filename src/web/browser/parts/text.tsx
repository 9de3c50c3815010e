import { useState } from "preact/hooks";
import { whole } from "../../../report/numbers.js";

const LONGEST = 6000;

/** Text as it was written. A very long one starts cut, and says so. */
export function LongText({ text, class: kind = "prose" }: { text: string; class?: string }) {
  const [all, setAll] = useState(false);
  const hidden = all ? 0 : text.length - LONGEST;
  return (
    <div class={kind} dir={kind === "prose" ? "auto" : "ltr"}>
      {hidden > 0 ? `${text.slice(0, LONGEST)}… ` : text}
      {hidden > 0 && (
        <button type="button" class="quiet" onClick={() => setAll(true)}>
          Show {whole(hidden)} more characters
        </button>
      )}
    </div>
  );
}

/** Indents a text that is JSON, unless parsing would change it, as it does with very large numbers. */
function indented(text: string): string {
  try {
    const value: unknown = JSON.parse(text);
    const bare = (json: string): string => json.replace(/\s/g, "");
    return bare(JSON.stringify(value)) === bare(text) ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

export function Code({ text }: { text: string }) {
  return <LongText class="code" text={indented(text)} />;
}

export function JsonCode({ value }: { value: unknown }) {
  return <LongText class="code" text={JSON.stringify(value, null, 2)} />;
}

/** A line break that only keeps a file's lines short: after a long line, and before no list item or table row. */
const WRAPPED = /(?<=^[^|\n]{70,})\n *(?![-*|\s]|\d+[.)] )/gm;

/** Instructions, with their Markdown headings set off and their paragraphs flowed. No other markup is read. */
export function Instructions({ text }: { text: string }) {
  const parts = text.split(/^#{1,6} +(.+)$/m).map((part) => part.trim().replace(WRAPPED, " "));
  return (
    <div class="instructions">
      {parts.map((part, at) => part && (at % 2 ? <h3>{part}</h3> : <div class="prose">{part}</div>))}
    </div>
  );
}
