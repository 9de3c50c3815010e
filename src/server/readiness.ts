import { z } from "zod";
import type { Actors } from "../actors/index.js";
import type { Scenario } from "../scenario/index.js";

/** `/ready` needs no token, so probes are shared and their answers kept for a while. */
const FRESH_MS = { ready: 15_000, failing: 2000 };
const PROBE_MS = 20_000;

const actorSchema = z.strictObject({
  kind: z.enum(["scripted", "model", "none"]),
  model: z.string().optional(),
  ready: z.boolean(),
});

export const readinessSchema = z.strictObject({
  ready: z.boolean(),
  draining: z.boolean(),
  scenarios: z.record(z.string(), z.strictObject({ ready: z.boolean() })),
  user: actorSchema,
  judge: actorSchema,
  recording: z.enum(["off", "on", "failing"]),
});

export type ReadinessReport = z.infer<typeof readinessSchema>;

interface Probed {
  probe(): Promise<void>;
}

/** Whether each dependency answers. It never says why not: `afterstate doctor` does. */
export class Readiness {
  draining = false;
  recording: ReadinessReport["recording"] = "off";
  private readonly answers = new Map<Probed, Promise<boolean>>();

  constructor(private readonly actors: Actors) {}

  async report(scenarios: readonly Scenario[]): Promise<ReadinessReport> {
    const [user, judge, ...each] = await Promise.all([
      this.actor("user", "scripted"),
      this.actor("judge", "none"),
      ...scenarios.map(async (scenario) => ({ ready: await this.answer(scenario) })),
    ]);
    const { draining, recording } = this;
    const ready = !draining && recording !== "failing" && [user, judge, ...each].every((part) => part.ready);
    const byName = Object.fromEntries(scenarios.map(({ name }, at) => [name, each[at] as { ready: boolean }]));
    return { ready, draining, scenarios: byName, user, judge, recording };
  }

  private async actor(role: keyof Actors, otherwise: "scripted" | "none"): Promise<ReadinessReport["user"]> {
    const model = this.actors[role];
    return model
      ? { kind: "model", model: model.id, ready: await this.answer(model) }
      : { kind: otherwise, ready: true };
  }

  private answer(dependency: Probed): Promise<boolean> {
    let answer = this.answers.get(dependency);
    if (answer) return answer;
    answer = new Promise<boolean>((resolve) => {
      const late = setTimeout(resolve, PROBE_MS, false).unref();
      const settle = (ready: boolean): void => {
        clearTimeout(late);
        resolve(ready);
        setTimeout(() => this.answers.delete(dependency), ready ? FRESH_MS.ready : FRESH_MS.failing).unref();
      };
      dependency.probe().then(
        () => settle(true),
        () => settle(false),
      );
    });
    this.answers.set(dependency, answer);
    return answer;
  }
}
