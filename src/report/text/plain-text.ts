import { stripVTControlCharacters } from "node:util";
import { stringifyJson } from "../../world/index.js";

/** Control characters but newline and tab, and the marks that reorder the text around them. */
const CONTROLS = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** Text from a model, a user or a tool, with nothing left that a terminal would obey. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text.replace(/\r\n?|[\u2028\u2029]/g, "\n")).replace(CONTROLS, "");
}

export function plainLine(text: string): string {
  return plainText(text).replace(/[\n\t]+/g, " ");
}

/** JSON text with the controls escaped that `JSON.stringify` lets through. */
export function escapeControls(json: string): string {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu, escaped);
}

/** JSON that is safe to print and loses nothing. */
export function printableJson(value: unknown, indent?: number): string {
  return escapeControls(stringifyJson(value, indent));
}
