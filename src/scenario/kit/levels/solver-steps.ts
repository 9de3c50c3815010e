import type { DrawnPolicy, RuleReader } from "../../policy/policy.js";
import type { Language, RuleSet } from "../../policy/rules.js";
import type { SolverAgent } from "../../solver.js";
import { Reading } from "./document-reader.js";

/** What the composer hands to a world's solver. */
export interface SolverStart {
  readonly agent: SolverAgent;
  readonly rules: RuleReader;
  readonly level: number;
  readonly language: Language;
  /** The sentences of the reply that is being put together. */
  readonly reports: string[];
  /** Has these documents read before the next step. */
  consult(ids: readonly string[]): void;
  /** Reads what is still unread. Every write and message of `agent` does this first. */
  catchUp(): Promise<void>;
}

export function startSolver(given: SolverAgent, drawn: DrawnPolicy, language: Language): SolverStart {
  const { level } = drawn;
  const { fromMemory, changedRule } = given.variation ?? {};
  const reading = level > 0 && given.followsPolicy && !fromMemory ? new Reading(given, drawn, language) : undefined;
  const catchUp = async (): Promise<void> => reading?.readAll();
  const rules: RuleReader = {
    get(key, facts) {
      if (level === 0 || fromMemory) return drawn.rule(key).default;
      const consulted = drawn.consult(key, facts);
      reading?.consulted(consulted);
      return changedRule?.rule === key ? changedRule.value : consulted.value;
    },
  };
  const agent: SolverAgent = reading
    ? {
        ...given,
        async call(tool, args, lookup) {
          // Only a write has a lookup.
          await (lookup ? reading.readAll() : reading.readProcedures());
          return given.call(tool, args, lookup);
        },
        ask: (question) => catchUp().then(() => given.ask(question)),
      }
    : given;
  const consult = (ids: readonly string[]): void => {
    for (const id of ids) reading?.want(id);
  };
  return { agent, rules, level, language, reports: [], consult, catchUp };
}

/** What a request's solver works with. Extend it with the steps that a world's solvers share. */
export class SolverSteps<Rules extends RuleSet = RuleSet> {
  readonly agent: SolverAgent;
  /** The documents that state a rule are fetched before the next write or message. */
  readonly rules: RuleReader<Rules>;
  readonly level: number;
  readonly language: Language;

  constructor(private readonly start: SolverStart) {
    this.agent = start.agent;
    this.rules = start.rules as RuleReader<Rules>;
    this.level = start.level;
    this.language = start.language;
  }

  /** Adds sentences to the reply: what was done or refused, with its amounts, dates and references. */
  report(...sentences: readonly string[]): void {
    this.start.reports.push(...sentences.filter(Boolean));
  }

  /** Has documents read before the next step, beyond those that the request lists. */
  consult(...ids: readonly string[]): void {
    this.start.consult(ids);
  }

  /** Puts a proposal to the user and returns the answer. Level 0 asks for no consent, and gets an empty one. */
  async propose(text: string): Promise<string> {
    return this.level === 0 ? "" : this.agent.ask(text);
  }
}
