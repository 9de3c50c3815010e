// Builds the HTML around a bundled page, with a content security policy that allows only its own script and styles.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { FastifyReply } from "fastify";
import { packagePath } from "../package/index.js";
import { printableJson } from "../report/index.js";

/** A page with its script and styles inlined. JSON documents from `embedJson` go between `start` and `end`. */
export interface Page {
  readonly start: string;
  readonly end: string;
  readonly policy: string;
}

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='%233b5bdb'%3E%3Cpath d='M1 3h6v10H1z' opacity='.4'/%3E%3Cpath d='M9 3h6v10H9z'/%3E%3C/svg%3E";

const hashSource = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/**
 * Reads a page's bundle. `connect` says whether the page may call the server that it came from. It can reach nothing
 * else.
 */
export function loadPage(name: "report" | "playground", connect: "self" | "none", comment = ""): Page {
  const asset = (extension: string): string =>
    readFileSync(packagePath("dist/web/pages", `${name}.${extension}`), "utf8");
  const [script, style] = [asset("js"), asset("css")];
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    "img-src data:",
    `connect-src '${connect}'`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  const start = `<!doctype html>
${comment && `<!-- ${comment} -->\n`}<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>afterstate ${name}</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="page"></div>
`;
  return { start, end: `<script>${script}</script>\n</body>\n</html>\n`, policy };
}

/**
 * A JSON document as a script element. Every `<` is escaped, so nothing can end the element or open a comment. `name`
 * comes from `address`.
 */
export function embedJson(name: string, value: unknown): string {
  const json = printableJson(value).replaceAll("<", "\\u003c");
  return `<script type="application/json" id="${name.replaceAll("&", "&amp;")}">${json}</script>\n`;
}

export const PAGE_HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
} as const;

export function sendPage(reply: FastifyReply, { start, end, policy }: Page): FastifyReply {
  return reply
    .headers({ ...PAGE_HEADERS, "content-security-policy": policy })
    .type("text/html; charset=utf-8")
    .send(start + end);
}
