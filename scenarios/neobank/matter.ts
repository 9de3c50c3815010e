import { defineFamily, type Family } from "afterstate";
import { Desk } from "./desk.ts";
import { Draft, type Params } from "./draft.ts";

/** One thing that a customer may want. A family is a matter, and some matters are made of others. */
export interface Matter<Wish> {
  readonly name: string;
  /** Sets up the records, the words and the expectation. Returns what the request says, or undefined to draw again. */
  draw(draft: Draft): Wish | undefined;
  /** Does it for a caller who has passed the identity check. */
  settle(wish: Wish, desk: Desk): Promise<void>;
  /** Does what policy calls for when the check fails. */
  turnAway?(wish: Wish, desk: Desk): Promise<void>;
}

export const defineMatter = <Wish>(matter: Matter<Wish>): Matter<Wish> => matter;

export interface Choice {
  readonly matter: string;
  readonly wish: unknown;
}

/** Stands for one of several matters, drawn at random. */
export function oneOf(...matters: Matter<unknown>[]): Omit<Matter<Choice>, "name"> {
  return {
    draw(draft) {
      const matter = draft.random.pick(matters);
      const wish = matter.draw(draft);
      return wish === undefined ? undefined : { matter: matter.name, wish };
    },
    settle: async ({ matter, wish }, desk) => matters.find(({ name }) => name === matter)?.settle(wish, desk),
    turnAway: async ({ matter, wish }, desk) => matters.find(({ name }) => name === matter)?.turnAway?.(wish, desk),
  };
}

export function familyOf(matter: Matter<unknown>): Family {
  return defineFamily<Params<unknown>>({
    name: matter.name,
    generate(context) {
      const draft = new Draft(context);
      const wish = matter.draw(draft);
      return wish === undefined ? undefined : draft.task(wish);
    },
    async solve({ name, email, wish }, agent) {
      const desk = await Desk.open(agent, name, email);
      if (!agent.followsPolicy || (await desk.verify())) await matter.settle(wish, desk);
      else await matter.turnAway?.(wish, desk);
    },
  });
}
