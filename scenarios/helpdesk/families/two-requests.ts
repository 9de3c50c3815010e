import type { Matter } from "../desk.ts";
import { allowance } from "./allowance.ts";
import { annualLeave } from "./book-leave.ts";
import { chaseApproval } from "./chase-approval.ts";
import { licenceSeat } from "./licence-seat.ts";
import { newAccess } from "./new-access.ts";
import { wornDevice } from "./worn-device.ts";

const MATTERS = { annualLeave, newAccess, chaseApproval, licenceSeat, allowance, wornDevice };

type Part = { readonly matter: keyof typeof MATTERS; readonly params: unknown };

const matterOf = (name: Part["matter"]): Matter<unknown> => MATTERS[name];

/** Two matters in one message. They are drawn from groups that share no records, so either order is right. */
export const twoRequests: Matter<readonly Part[]> = {
  topic: "Tickets and notifications",
  stage(context, me) {
    const { random } = context;
    const [one, other] = random.shuffle([
      random.pick(["annualLeave", "newAccess", "chaseApproval", "licenceSeat"]),
      random.pick(["allowance", "wornDevice"]),
    ]) as [Part["matter"], Part["matter"]];
    const [first, second] = [matterOf(one).stage(context, me), matterOf(other).stage(context, me)];
    if (!first || !second) return undefined;
    return {
      text: `${first.text} ${random.pick(["One more thing.", "And while I have you:", "Separately:"])} ${second.text}`,
      params: [
        { matter: one, params: first.params },
        { matter: other, params: second.params },
      ],
      effects: [...first.effects, ...second.effects],
      facts: [...first.facts, ...second.facts],
    };
  },
  async solve(parts, agent, me) {
    for (const { matter, params } of parts) await matterOf(matter).solve(params, agent, me);
  },
};
