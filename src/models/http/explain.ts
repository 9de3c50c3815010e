import type { Usage } from "../model.js";
import { ModelError } from "../model-error.js";
import type { Endpoint } from "./endpoint.js";
import { causeOf, type Refusal } from "./refusal.js";

const MAX_DETAIL_LENGTH = 300;

/** A refusal as one line that holds no secret. `first` says that the request held nothing that the model wrote. */
export function explainRefusal(
  id: string,
  endpoint: Endpoint,
  refusal: Refusal,
  usage?: Usage,
  first = false,
): ModelError {
  const code = (first && refusal.codeAtFirst) || refusal.code;
  const { kind, says, advice } = causeOf(code);
  // Hidden before it is cut: half a key would no longer be recognised.
  const detail = endpoint.secrets.hide(refusal.message).replace(/[\s\p{C}]+/gu, " ");
  let next = advice ?? "";
  if (code === "bad_key") next = `Check ${endpoint.keySource}.`;
  if (code === "bad_parameter" && refusal.code === "context_overflow")
    next = "Lower max_tokens, or raise the context size.";
  const message = `${id} at ${endpoint.shown}: ${says} (${detail.slice(0, MAX_DETAIL_LENGTH).trim()}). ${next}`;
  return new ModelError(kind, code, message.trim(), usage);
}
