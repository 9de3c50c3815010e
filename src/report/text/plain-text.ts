// Makes untrusted text safe to print in a terminal.
import { stripVTControlCharacters } from "node:util";
import { stringifyJson } from "../../world/index.js";

/** Control characters other than newline and tab, and the bidirectional marks that reorder the text around them. */
const CONTROLS = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** Strips escape sequences and control characters from text that a model, a user or a tool wrote. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text.replace(/\r\n?|[\u2028\u2029]/g, "\n")).replace(CONTROLS, "");
}

/** Like `plainText`, on one line. */
export function plainLine(text: string): string {
  return plainText(text).replace(/[\n\t]+/g, " ");
}

/** Escapes, in JSON text, the control characters that `JSON.stringify` leaves as they are. */
export function escapeControls(json: string): string {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu, escaped);
}

/** JSON that is safe to print and loses nothing. */
export function printableJson(value: unknown, indent?: number): string {
  return escapeControls(stringifyJson(value, indent));
}
