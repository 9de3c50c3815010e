import type { DrawnPolicy, RuleLookup } from "../../policy/policy.js";
import { FEATURE_MIN_LEVEL, type Language } from "../../policy/rules.js";
import { scheduleCode, type Template } from "../../policy/templates.js";
import { MAX_CODES_PER_READ, READ_TOOL, SEARCH_TOOL, type SearchPage } from "../../policy/tools.js";
import { WORDING } from "../../policy/wording.js";
import type { SolverAgent } from "../../solver.js";

/**
 * Makes the calls with which an agent would find and read the documents behind a solver's steps, by searching and by
 * following references. Documents are queued as the solver needs them, and read in batches.
 */
export class DocumentReader {
  /** The codes of the documents that have been read. */
  private readonly read = new Set<string>();
  private readonly searched = new Set<string>();
  /**
   * The ids of the documents that can be read without a search, because the instructions or a document that has been
   * read refer to them.
   */
  private readonly referred = new Set<string>();
  private readonly templates: readonly Template[];
  private procedures: Template[] = [];
  private rules: RuleLookup[] = [];

  constructor(
    private readonly agent: SolverAgent,
    private readonly drawn: DrawnPolicy,
    private readonly language: Language,
  ) {
    this.templates = drawn.policy.templates(language);
    const { id } = this.templates[0] as Template;
    this.referred.add(id);
    this.queueProcedure(id);
  }

  queueProcedure(id: string): void {
    const template = this.templates.find((each) => each.id === id);
    if (!template) throw new Error(`There is no document "${id}".`);
    if (this.drawn.level >= template.from_level && !this.read.has(template.code)) this.procedures.push(template);
  }

  queueRule(rule: RuleLookup): void {
    this.queueProcedure(rule.template.id);
    if (this.drawn.level >= FEATURE_MIN_LEVEL.schedules) this.rules.push(rule);
  }

  /** Reads the queued procedures and their schedules. Returns undefined, instead of a promise, if none is queued. */
  readProcedures(): Promise<void> | undefined {
    return this.procedures.length > 0 ? this.fetchProcedures(this.procedures.splice(0)) : undefined;
  }

  /**
   * Reads the queued procedures, and then every annex, notice and exception that could affect the queued rules. Those
   * can wait until the solver acts on the rules.
   */
  async readAll(): Promise<void> {
    await this.readProcedures();
    const rules = this.rules.splice(0);
    if (rules.length === 0) return;
    const { level } = this.drawn;
    if (level >= FEATURE_MIN_LEVEL.local) await this.search([WORDING[this.language].localName]);
    const annexes = rules.flatMap(({ path }) => path[1] ?? []);
    const amendable = rules.flatMap(({ path, isLocal }) => (isLocal || path.length > 2 ? [] : path.slice(-1)));
    const notices = amendable.flatMap(({ amendments }) => amendments);
    await this.search(amendable.map(({ code }) => code));
    const localInstructions = rules.flatMap(({ amendment, isLocal }) => (isLocal && amendment) || []);
    if (level >= FEATURE_MIN_LEVEL.exceptions)
      await this.search([...notices, ...localInstructions].map(({ code }) => code));
    // An agent has to read a notice or an exception even to learn that it doesn't apply.
    await this.fetch([
      ...annexes,
      ...notices,
      ...notices.map(({ followUp }) => followUp),
      ...rules.map(({ amendment }) => amendment),
    ]);
    await this.fetch(annexes.flatMap(({ narrower }) => narrower));
  }

  private async fetchProcedures(documents: readonly Template[]): Promise<void> {
    const { level } = this.drawn;
    if (level < FEATURE_MIN_LEVEL.documents) {
      await this.fetch(this.templates.slice(0, 1));
      for (const { code } of this.templates) this.read.add(code);
    }
    for (let waiting = documents; ; ) {
      waiting = [...new Set(waiting)].filter(({ code }) => !this.read.has(code));
      if (waiting.length === 0) break;
      // A document that an earlier one in the queue refers to waits for the next round, when it needs no search.
      const isCited = (template: Template): boolean =>
        waiting.slice(0, waiting.indexOf(template)).some(({ refers }) => refers.includes(template.id));
      const batch = waiting.filter((template) => this.referred.has(template.id) || !isCited(template));
      for (const { id, search, title } of batch) {
        if (!this.referred.has(id)) await this.agent.call(SEARCH_TOOL, { query: search ?? title });
      }
      await this.fetch(batch);
      for (const id of batch.flatMap(({ refers }) => refers)) this.referred.add(id);
    }
    if (level < FEATURE_MIN_LEVEL.schedules) return;
    await this.fetch(documents.flatMap((template) => (template.rules.length ? { code: scheduleCode(template) } : [])));
  }

  /**
   * Searches for all the terms that haven't been searched for yet, in one query, and goes through every page of
   * results.
   */
  private async search(terms: readonly string[]): Promise<void> {
    const unsearched = [...new Set(terms)].filter((term) => !this.searched.has(term));
    for (const term of unsearched) this.searched.add(term);
    for (let page = 1, more = unsearched.length > 0; more; page++) {
      const args = { query: unsearched.join(" "), page: page > 1 ? page : undefined };
      ({ more } = await this.agent.call<SearchPage>(SEARCH_TOOL, args));
    }
  }

  /** Reads those of the documents that haven't been read yet. */
  private async fetch(documents: readonly ({ readonly code: string } | undefined)[]): Promise<void> {
    const codes = [...new Set(documents.flatMap((each) => each?.code ?? []))].filter((code) => !this.read.has(code));
    for (const code of codes) this.read.add(code);
    while (codes.length > 0) await this.agent.call(READ_TOOL, { codes: codes.splice(0, MAX_CODES_PER_READ) });
  }
}
