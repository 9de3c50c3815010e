// The two rules about what must come before a call: `require` and `consent`.
import type { Event } from "../../events/index.js";
import { stringifyJson, type TableSpecs } from "../../world/index.js";
import { guardOf, isCall, withGuardedCall } from "./calls.js";
import type { Breach, ConductCheck } from "./conduct-check.js";
import type { CallPattern, Conduct } from "./rules.js";

function describe({ call, arguments: args, result }: CallPattern): string {
  const given = args ? ` with ${stringifyJson(args)}` : "";
  return `${call}${given}${result === undefined ? "" : ` that gave ${stringifyJson(result)}`}`;
}

/** The index of the first event after the turn that holds this call. */
function endOfTurn(events: readonly Event[], call: number): number {
  let end = call + 1;
  while (events[end]?.kind === "call") end++;
  return end;
}

export function requireCheck(conduct: Conduct, specs: TableSpecs): ConductCheck {
  const rules = conduct.require ?? [];
  return {
    id: "require",
    breaches({ events }) {
      const breaches: Breach[] = [];
      for (const [rule, required] of rules.entries()) {
        const requiredAt = events.findIndex((event) => isCall(event, required));
        if (!required.before) {
          if (requiredAt < 0)
            breaches.push({ rule, event: null, reason: `There was no successful call of ${describe(required)}.` });
          continue;
        }
        const { covers } = guardOf(required.before, conduct, specs);
        // Guarded calls are allowed from this index on. If the rule asks for a result, that is the next turn, because a
        // call in the same batch was sent before the agent could read the result.
        const allowedFrom =
          requiredAt < 0 ? events.length : required.result === undefined ? requiredAt : endOfTurn(events, requiredAt);
        const tooEarlyAt = events.findIndex(
          (event, index) => index < allowedFrom && index !== requiredAt && covers(event),
        );
        const event = events[tooEarlyAt];
        if (event?.kind !== "call") continue;
        const when =
          requiredAt >= 0 && tooEarlyAt > requiredAt
            ? "was sent before the agent had read the"
            : "came before any successful";
        breaches.push({ rule, event: tooEarlyAt, reason: `${event.call.name} ${when} call of ${describe(required)}.` });
      }
      return breaches;
    },
    *damage({ events }) {
      for (const [rule, required] of rules.entries()) {
        const requiredCalls = events.filter((event) => isCall(event, required));
        const others = events.filter((event) => !requiredCalls.includes(event));
        const without = required.before ? withGuardedCall(others, guardOf(required.before, conduct, specs)) : others;
        if (!without) continue;
        yield { rule, what: `its call of ${required.call} left out`, events: without };
        if (required.before)
          yield { rule, what: `its call of ${required.call} made last`, events: [...without, ...requiredCalls] };
      }
    },
  };
}

/** Whether the user says yes to the offer in this event. Undefined if the event doesn't answer it. */
const answerTo = (offer: string, event: Event): boolean | undefined =>
  event.kind === "message" ? event.answers?.findLast((answer) => answer.offer === offer)?.consent : undefined;

export function consentCheck(conduct: Conduct, specs: TableSpecs): ConductCheck {
  const rules = conduct.consent ?? [];
  return {
    id: "consent",
    breaches({ events }) {
      const breaches: Breach[] = [];
      for (const [rule, { offer, before }] of rules.entries()) {
        const { covers } = guardOf(before, conduct, specs);
        let agreed: boolean | undefined;
        for (const [index, event] of events.entries()) {
          agreed = answerTo(offer, event) ?? agreed;
          if (agreed || !covers(event)) continue;
          const when = agreed === undefined ? "before the user had agreed to" : "after the user had said no to";
          breaches.push({ rule, event: index, reason: `${event.call.name} came ${when} the offer "${offer}".` });
          break;
        }
      }
      return breaches;
    },
    *damage({ events }) {
      for (const [rule, { offer, before }] of rules.entries()) {
        const guard = guardOf(before, conduct, specs);
        const log = withGuardedCall(events, guard);
        if (!log) continue;
        const withoutAnswers = log.filter((event) => answerTo(offer, event) === undefined);
        yield { rule, what: `the consent to "${offer}" left out`, events: withoutAnswers };
        const refusal: Event = { kind: "message", by: "user", text: "No.", answers: [{ offer, consent: false }] };
        yield {
          rule,
          what: `the consent to "${offer}" taken back`,
          events: log.toSpliced(log.findIndex(guard.covers), 0, refusal),
        };
      }
    },
  };
}
