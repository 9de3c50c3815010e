import { sha256 } from "../../files/index.js";

const digest = (text: string): string => sha256(text).slice(0, 9);

/**
 * A tool's name as every provider takes it. MCP allows more, and a name that the model made up must not get the
 * rest of its conversation refused.
 */
export function wireName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, "_").slice(0, 54) || "tool"}_${digest(name)}`;
}

/** The call id itself where the endpoint takes it, otherwise nine alphanumerics that are the same in every request. */
export function wireId(id: string, accepted: RegExp): string {
  return accepted.test(id) ? id : digest(id);
}
