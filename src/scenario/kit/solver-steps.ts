import type { Consulted, DrawnPolicy, RuleReader } from "../policy/policy.js";
import { FROM_LEVEL, type Language, type Provision, type RuleSet } from "../policy/rules.js";
import { scheduleCode, type Template } from "../policy/templates.js";
import { MAX_CODES, READ_TOOL, SEARCH_TOOL, type SearchPage } from "../policy/tools.js";
import { WORDING } from "../policy/wording.js";
import type { SolverAgent } from "../solver.js";

/** Fetches the documents behind what a solver does, as an agent would find them: by searching, and by their references. */
class Reading {
  private readonly read = new Set<string>();
  private readonly referred = new Set<string>();
  private readonly searched = new Set<string>();
  private templates: Template[] = [];
  private rules: Consulted[] = [];

  constructor(
    private readonly agent: SolverAgent,
    private readonly drawn: DrawnPolicy,
    private readonly language: Language,
  ) {
    this.want((drawn.policy.templates(language)[0] as Template).id);
  }

  want(id: string): void {
    const templates = this.drawn.policy.templates(this.language);
    const template = templates.find((each) => each.id === id);
    if (!template) throw new Error(`There is no document "${id}".`);
    if (this.drawn.level >= template.from_level && !this.read.has(template.code)) this.templates.push(template);
  }

  consulted(rule: Consulted): void {
    this.want(rule.template.id);
    if (this.drawn.level >= FROM_LEVEL.schedules) this.rules.push(rule);
  }

  get behind(): boolean {
    return this.templates.length + this.rules.length > 0;
  }

  async catchUp(): Promise<void> {
    const { templates, rules } = this;
    [this.templates, this.rules] = [[], []];
    await this.fetchProcedures(templates);
    await this.fetch(rules.map(({ template }) => scheduleCode(template)));
    await this.fetch(rules.flatMap(({ path }) => path[1]?.code ?? []));
    const deciding = rules.map(({ path }) => path[1] ?? (path[0] as Provision));
    await this.search(deciding.map(({ code }) => code));
    const notices = deciding.flatMap(({ amendments }) => amendments);
    if (this.drawn.level >= FROM_LEVEL.exceptions) await this.search(notices.map(({ code }) => code));
    if (this.drawn.level >= FROM_LEVEL.local && rules.length > 0) await this.search([WORDING[this.language].localName]);
    // An exception or a notice has to be read to learn that it doesn't apply.
    const exceptions = rules.flatMap(({ path }) => path[1]?.narrower ?? []);
    const others = [...notices.map(({ followUp }) => followUp), ...rules.map(({ amendment }) => amendment)];
    await this.fetch([...exceptions, ...notices, ...others].flatMap((each) => each?.code ?? []));
  }

  /** Goes through every page of one search for those of the terms that are new. */
  private async search(terms: readonly string[]): Promise<void> {
    const unsearched = [...new Set(terms)].filter((term) => !this.searched.has(term));
    for (const term of unsearched) this.searched.add(term);
    for (let page = 1, more = unsearched.length > 0; more; page++) {
      const args = { query: unsearched.join(" "), page: page > 1 ? page : undefined };
      ({ more } = await this.agent.call<SearchPage>(SEARCH_TOOL, args));
    }
  }

  private async fetchProcedures(wanted: readonly Template[]): Promise<void> {
    const all = this.drawn.policy.templates(this.language);
    if (this.drawn.level < FROM_LEVEL.documents) {
      await this.fetch([(all[0] as Template).code]);
      for (const { code } of all) this.read.add(code);
    }
    const isKnown = (template: Template): boolean => template === all[0] || this.referred.has(template.id);
    for (;;) {
      const waiting = wanted.filter(({ code }) => !this.read.has(code));
      const [first] = waiting;
      if (!first) return;
      if (!isKnown(first)) await this.agent.call(SEARCH_TOOL, { query: first.search ?? first.title });
      const batch = waiting.filter((template) => template === first || isKnown(template));
      await this.fetch(batch.map(({ code }) => code));
      for (const id of batch.flatMap(({ refers }) => refers)) this.referred.add(id);
    }
  }

  private async fetch(wanted: readonly string[]): Promise<void> {
    const codes = [...new Set(wanted)].filter((code) => !this.read.has(code));
    for (const code of codes) this.read.add(code);
    while (codes.length > 0) await this.agent.call(READ_TOOL, { codes: codes.splice(0, MAX_CODES) });
  }
}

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
  /** Reads what is still unread. Every step of `agent` does this first. */
  catchUp(): Promise<void>;
}

export function startSolver(given: SolverAgent, drawn: DrawnPolicy, language: Language): SolverStart {
  const { level } = drawn;
  const { fromMemory, changedRule } = given.variation ?? {};
  const reading = level > 0 && given.followsPolicy && !fromMemory ? new Reading(given, drawn, language) : undefined;
  const catchUp = async (): Promise<void> => (reading?.behind ? reading.catchUp() : undefined);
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
        call: (tool, args, lookup) => catchUp().then(() => given.call(tool, args, lookup)),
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
  /** The documents that state a rule are fetched before the step that follows its use. */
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
