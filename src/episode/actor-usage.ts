import type { Actors } from "../actors/index.js";
import { addUsage, type Model, ModelError, NO_USAGE, type Usage } from "../models/index.js";

/** The requests, tokens and cost of the models that play the user and the judge in one episode. */
export interface ActorUsage {
  user: Usage;
  judge: Usage;
}

export function noActorUsage(): ActorUsage {
  return { user: NO_USAGE, judge: NO_USAGE };
}

function meteredModel(model: Model, add: (usage: Usage) => void, signal: AbortSignal | undefined): Model {
  return {
    id: model.id,
    settings: model.settings,
    probe: () => model.probe(),
    async complete(request) {
      try {
        const completion = await model.complete({ signal, ...request });
        add(completion.usage);
        return completion;
      } catch (error) {
        if (error instanceof ModelError && error.usage) add(error.usage);
        throw error;
      }
    },
  };
}

/** Wraps the actors' models so that their usage is added to `total`. `signal` cancels their requests. */
export function meteredActors(actors: Actors, total: ActorUsage, signal?: AbortSignal): Actors {
  const meterRole = (role: keyof ActorUsage): Model | undefined =>
    actors[role] &&
    meteredModel(actors[role], (usage) => Object.assign(total, { [role]: addUsage(total[role], usage) }), signal);
  return { user: meterRole("user"), judge: meterRole("judge") };
}
