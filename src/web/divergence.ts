// Finds where two transcripts of one task start to differ, for the side-by-side page.
import type { RecordedMessage } from "../runs/index.js";
import { canonicalJson } from "../world/index.js";

type Transcript = readonly RecordedMessage[];
export type Call = Extract<RecordedMessage, { role: "calls" }>["calls"][number];

export interface Divergence {
  /** What differs first. Wording counts only when the calls and their results are all the same. */
  readonly by: "call" | "result" | "message" | "nothing";
  /** How many calls both made, with the same results, before that. */
  readonly sharedCalls: number;
  /** For each transcript, the index at which it starts to differ from the other. */
  readonly from: readonly [number, number];
}

export const callKey = (call: Call): string =>
  `${call.name} ${call.raw_arguments ?? call.verbatim_arguments ?? canonicalJson(call.arguments)}`;

/** The result of a batch's `nth` call. It is found by position, since a model may repeat call ids. */
export function resultOf(transcript: Transcript, batch: number, nth: number) {
  const following = transcript.slice(batch + 1, batch + 2 + nth);
  return following.every((each) => each.role === "tool") ? following[nth] : undefined;
}

function callsOf(transcript: Transcript) {
  return transcript.flatMap((message, batch) =>
    message.role === "calls"
      ? message.calls.map((call, nth) => {
          const result = resultOf(transcript, batch, nth);
          return { key: callKey(call), result: result?.content, batch, after: batch + (result ? 2 + nth : 1) };
        })
      : [],
  );
}

export const callKeys = (transcript: Transcript): Set<string> => new Set(callsOf(transcript).map(({ key }) => key));

const messageKey = (message: RecordedMessage | undefined): string | undefined =>
  message && "text" in message ? `${message.role} ${message.text}` : undefined;

/**
 * Compares the calls first, since two models hardly ever word a message alike. How calls were batched doesn't matter.
 */
export function findDivergence(a: Transcript, b: Transcript): Divergence {
  const [callsOfA, callsOfB] = [callsOf(a), callsOf(b)];
  let shared = 0;
  const agreeOn = (part: "key" | "result"): boolean => callsOfA[shared]?.[part] === callsOfB[shared]?.[part];
  while (shared < callsOfA.length && agreeOn("key") && agreeOn("result")) shared++;
  if (shared < Math.max(callsOfA.length, callsOfB.length)) {
    // Start right after the last shared call, so that the messages that led to the next one are shown. Never split a
    // batch.
    const from = (calls: typeof callsOfA): number =>
      Math.min(calls[shared - 1]?.after ?? 0, calls[shared]?.batch ?? Number.POSITIVE_INFINITY);
    return { by: agreeOn("key") ? "result" : "call", sharedCalls: shared, from: [from(callsOfA), from(callsOfB)] };
  }
  // A message is compared together with its place among the calls: the same words, said later, may be too late.
  const messages = (transcript: Transcript, calls: typeof callsOfA) =>
    transcript.flatMap((message, index) => {
      const key = messageKey(message);
      return key === undefined ? [] : [{ key, index, calls: calls.filter(({ batch }) => batch < index).length }];
    });
  const [messagesOfA, messagesOfB] = [messages(a, callsOfA), messages(b, callsOfB)];
  let at = 0;
  while (
    messagesOfA[at] &&
    messagesOfA[at]?.key === messagesOfB[at]?.key &&
    messagesOfA[at]?.calls === messagesOfB[at]?.calls
  )
    at++;
  if (!messagesOfA[at] && !messagesOfB[at]) return { by: "nothing", sharedCalls: shared, from: [a.length, b.length] };
  const sharedCalls = Math.min(messagesOfA[at]?.calls ?? shared, messagesOfB[at]?.calls ?? shared);
  const from = (transcript: Transcript, calls: typeof callsOfA, index = transcript.length): number =>
    Math.min(index, calls[sharedCalls]?.batch ?? index);
  return {
    by: "message",
    sharedCalls,
    from: [from(a, callsOfA, messagesOfA[at]?.index), from(b, callsOfB, messagesOfB[at]?.index)],
  };
}
