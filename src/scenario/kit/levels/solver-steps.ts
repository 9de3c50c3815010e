// The solver's side of a composed task. It looks up rules, and makes the calls with which an agent would have read
// them.
import type { DrawnPolicy, RuleReader } from "../../policy/policy.js";
import type { Language, RuleSet } from "../../policy/rules.js";
import type { SolverAgent } from "../../solver.js";
import { DocumentReader } from "./document-reader.js";

/** What `Caller.identify` is given. Pass it to the constructor of your `SolverSteps`. */
export interface SolverStart {
  readonly agent: SolverAgent;
  readonly rules: RuleReader;
  readonly level: number;
  readonly language: Language;
  /** The sentences of the reply so far. */
  readonly reports: string[];
  /** Marks these documents, by id, to be read before the solver's next call or message. */
  consult(ids: readonly string[]): void;
  /** Reads every document that is still outstanding. `agent` does this by itself before each write and message. */
  catchUp(): Promise<void>;
}

/** Wraps the agent so that, above level 0, it reads the documents behind each rule before it acts on that rule. */
export function startSolver(given: SolverAgent, drawn: DrawnPolicy, language: Language): SolverStart {
  const { level } = drawn;
  const { fromMemory, changedRule } = given.variation ?? {};
  const reader =
    level > 0 && given.followsPolicy && !fromMemory ? new DocumentReader(given, drawn, language) : undefined;
  const catchUp = async (): Promise<void> => reader?.readAll();
  const rules: RuleReader = {
    get(key, facts) {
      if (level === 0 || fromMemory) return drawn.rule(key).default;
      const consulted = drawn.consult(key, facts);
      reader?.queueRule(consulted);
      return changedRule?.rule === key ? changedRule.value : consulted.value;
    },
  };
  const agent: SolverAgent = reader
    ? {
        ...given,
        async call(tool, args, lookup) {
          // Only writes have a lookup. A read needs just the procedures, so the rules' other documents can wait.
          await (lookup ? reader.readAll() : reader.readProcedures());
          return given.call(tool, args, lookup);
        },
        ask: (question) => catchUp().then(() => given.ask(question)),
      }
    : given;
  const consult = (ids: readonly string[]): void => {
    for (const id of ids) reader?.queueProcedure(id);
  };
  return { agent, rules, level, language, reports: [], consult, catchUp };
}

/**
 * What a request's `solve` works with: the agent, the rules and the reply. Extend it with the steps that several of
 * your solvers share.
 */
export class SolverSteps<Rules extends RuleSet = RuleSet> {
  /** Calls tools and talks to the user. */
  readonly agent: SolverAgent;
  /** Looks up a rule's value. The documents that state it are read automatically before the next write or message. */
  readonly rules: RuleReader<Rules>;
  readonly level: number;
  readonly language: Language;

  constructor(private readonly start: SolverStart) {
    this.agent = start.agent;
    this.rules = start.rules as RuleReader<Rules>;
    this.level = start.level;
    this.language = start.language;
  }

  /** Adds sentences to the reply. Say what was done or refused, with the amounts, dates and references. */
  report(...sentences: readonly string[]): void {
    this.start.reports.push(...sentences.filter(Boolean));
  }

  /** Has the solver read these documents, by id, before its next step, in addition to the request's `documents`. */
  consult(...ids: readonly string[]): void {
    this.start.consult(ids);
  }

  /**
   * Asks the user to agree to something, and returns the answer. Level 0 needs no consent, so there it sends nothing
   * and returns "".
   */
  async propose(text: string): Promise<string> {
    return this.level === 0 ? "" : this.agent.ask(text);
  }
}
