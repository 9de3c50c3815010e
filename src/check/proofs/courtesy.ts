import type { Episode } from "../../episode/index.js";
import type { Language } from "../../scenario/index.js";
import { Random } from "../../world/index.js";
import { failureReason, type ModelFreeTask, type Player, withoutTurnLimit } from "../attempt.js";
import type { Flaw } from "../problem.js";

const REMARKS: Readonly<Record<Language, readonly string[]>> = {
  en: [
    "Of course, I'd be glad to help with that.",
    "One moment, please, while I look into this.",
    "Thank you for your patience.",
    "Got it, thanks! Bear with me a second.",
    "I'm sorry for the trouble. Let me see what I can do.",
    "No problem at all. I'm on it.",
    "Perfect, thank you. Working on that now.",
  ],
  it: [
    "Certo, la aiuto volentieri.",
    "Un attimo, per favore, sto verificando.",
    "Grazie per la pazienza.",
    "Perfetto, ci penso io.",
  ],
};

/**
 * Proves that the solution still passes with a polite remark before each step. A task without a user is skipped,
 * because any message would end its episode.
 */
export async function courtesyFlaws(play: Player, task: ModelFreeTask): Promise<Flaw[]> {
  if (!task.user) return [];
  const random = new Random(task.uid);
  const remarks = REMARKS[task.user.language ?? "en"];
  const beforeStep = (episode: Episode): Promise<unknown> => episode.say(random.pick(remarks));
  const record = await play(withoutTurnLimit(task), "reference", { beforeStep });
  if (record.verdict === "pass") return [];
  const message = `With a polite remark before each step, the solution ends as ${record.finishReason} and fails: ${failureReason(record)}`;
  return [{ code: "courtesy_fails", message }];
}
