import type { Actors } from "../actors/index.js";
import { addUsage, type Model, ModelError, NO_USAGE, type Usage } from "../models/index.js";

export interface ActorUsage {
  user: Usage;
  judge: Usage;
}

export function noActorUsage(): ActorUsage {
  return { user: NO_USAGE, judge: NO_USAGE };
}

function meter(model: Model, add: (usage: Usage) => void, signal: AbortSignal | undefined): Model {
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

/** The same actors, adding what they use to `spend`. `signal` cancels their requests. */
export function meteredActors(actors: Actors, spend: ActorUsage, signal?: AbortSignal): Actors {
  const metered = (role: keyof ActorUsage): Model | undefined =>
    actors[role] &&
    meter(actors[role], (usage) => Object.assign(spend, { [role]: addUsage(spend[role], usage) }), signal);
  return { user: metered("user"), judge: metered("judge") };
}
