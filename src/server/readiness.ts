import { z } from "zod";
import type { Actors } from "../actors/index.js";
import type { Scenario } from "../scenario/index.js";

/** How long a probe's result is cached. Anyone may call `/ready`, so a request must not always cause a probe. */
const CACHE_MS = { ready: 15_000, failing: 2000 };
const PROBE_TIMEOUT_MS = 20_000;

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

/** A scenario or a model. */
interface Dependency {
  probe(): Promise<void>;
}

/** Reports whether the scenarios and models respond, for `/ready`. It gives no causes; `afterstate doctor` does. */
export class Readiness {
  draining = false;
  recording: ReadinessReport["recording"] = "off";
  private readonly results = new Map<Dependency, Promise<boolean>>();

  constructor(private readonly actors: Actors) {}

  async report(scenarios: readonly Scenario[]): Promise<ReadinessReport> {
    const [user, judge, ...scenarioReports] = await Promise.all([
      this.actorReport("user", "scripted"),
      this.actorReport("judge", "none"),
      ...scenarios.map(async (scenario) => ({ ready: await this.isReady(scenario) })),
    ]);
    const { draining, recording } = this;
    const ready = !draining && recording !== "failing" && [user, judge, ...scenarioReports].every((part) => part.ready);
    const byName = Object.fromEntries(
      scenarios.map(({ name }, at) => [name, scenarioReports[at] as { ready: boolean }]),
    );
    return { ready, draining, scenarios: byName, user, judge, recording };
  }

  private async actorReport(
    role: keyof Actors,
    kindWithoutModel: "scripted" | "none",
  ): Promise<ReadinessReport["user"]> {
    const model = this.actors[role];
    return model
      ? { kind: "model", model: model.id, ready: await this.isReady(model) }
      : { kind: kindWithoutModel, ready: true };
  }

  private isReady(dependency: Dependency): Promise<boolean> {
    let result = this.results.get(dependency);
    if (result) return result;
    result = new Promise<boolean>((resolve) => {
      const timeout = setTimeout(resolve, PROBE_TIMEOUT_MS, false).unref();
      const settle = (ready: boolean): void => {
        clearTimeout(timeout);
        resolve(ready);
        setTimeout(() => this.results.delete(dependency), ready ? CACHE_MS.ready : CACHE_MS.failing).unref();
      };
      dependency.probe().then(
        () => settle(true),
        () => settle(false),
      );
    });
    this.results.set(dependency, result);
    return result;
  }
}
