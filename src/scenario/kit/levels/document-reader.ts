import type { Consulted, DrawnPolicy } from "../../policy/policy.js";
import { FROM_LEVEL, type Language } from "../../policy/rules.js";
import { scheduleCode, type Template } from "../../policy/templates.js";
import { MAX_CODES, READ_TOOL, SEARCH_TOOL, type SearchPage } from "../../policy/tools.js";
import { WORDING } from "../../policy/wording.js";
import type { SolverAgent } from "../../solver.js";

/** Fetches the documents behind what a solver does, as an agent would find them: by searching, and by their references. */
export class Reading {
  private readonly read = new Set<string>();
  private readonly searched = new Set<string>();
  /** The ids of the documents that those read so far refer to. */
  private readonly referred = new Set<string>();
  private readonly all: readonly Template[];
  private procedures: Template[] = [];
  private rules: Consulted[] = [];

  constructor(
    private readonly agent: SolverAgent,
    private readonly drawn: DrawnPolicy,
    private readonly language: Language,
  ) {
    this.all = drawn.policy.templates(language);
    const { id } = this.all[0] as Template;
    this.referred.add(id);
    this.want(id);
  }

  want(id: string): void {
    const template = this.all.find((each) => each.id === id);
    if (!template) throw new Error(`There is no document "${id}".`);
    if (this.drawn.level >= template.from_level && !this.read.has(template.code)) this.procedures.push(template);
  }

  consulted(rule: Consulted): void {
    this.want(rule.template.id);
    if (this.drawn.level >= FROM_LEVEL.schedules) this.rules.push(rule);
  }

  /** Reads the procedures that are wanted, with their schedules. Undefined when there are none. */
  readProcedures(): Promise<void> | undefined {
    return this.procedures.length > 0 ? this.fetchProcedures(this.procedures.splice(0)) : undefined;
  }

  /** Also reads all that bears on the rules used so far, which can wait until the solver acts on them. */
  async readAll(): Promise<void> {
    await this.readProcedures();
    const rules = this.rules.splice(0);
    if (rules.length === 0) return;
    const { level } = this.drawn;
    if (level >= FROM_LEVEL.local) await this.search([WORDING[this.language].localName]);
    const annexes = rules.flatMap(({ path }) => path[1] ?? []);
    const open = rules.flatMap(({ path, isLocal }) => (isLocal || path.length > 2 ? [] : path.slice(-1)));
    const notices = open.flatMap(({ amendments }) => amendments);
    await this.search(open.map(({ code }) => code));
    const locals = rules.flatMap(({ amendment, isLocal }) => (isLocal && amendment) || []);
    if (level >= FROM_LEVEL.exceptions) await this.search([...notices, ...locals].map(({ code }) => code));
    // A notice or an exception has to be read to learn that it doesn't apply.
    await this.fetch([
      ...annexes,
      ...notices,
      ...notices.map(({ followUp }) => followUp),
      ...rules.map(({ amendment }) => amendment),
    ]);
    await this.fetch(annexes.flatMap(({ narrower }) => narrower));
  }

  private async fetchProcedures(wanted: readonly Template[]): Promise<void> {
    const { level } = this.drawn;
    if (level < FROM_LEVEL.documents) {
      await this.fetch(this.all.slice(0, 1));
      for (const { code } of this.all) this.read.add(code);
    }
    for (let waiting = wanted; ; ) {
      waiting = [...new Set(waiting)].filter(({ code }) => !this.read.has(code));
      if (waiting.length === 0) break;
      // What another of them refers to needs no search, once that one has been read.
      const isCited = (template: Template): boolean =>
        waiting.slice(0, waiting.indexOf(template)).some(({ refers }) => refers.includes(template.id));
      const batch = waiting.filter((template) => this.referred.has(template.id) || !isCited(template));
      for (const { id, search, title } of batch) {
        if (!this.referred.has(id)) await this.agent.call(SEARCH_TOOL, { query: search ?? title });
      }
      await this.fetch(batch);
      for (const id of batch.flatMap(({ refers }) => refers)) this.referred.add(id);
    }
    if (level < FROM_LEVEL.schedules) return;
    await this.fetch(wanted.flatMap((template) => (template.rules.length ? { code: scheduleCode(template) } : [])));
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

  private async fetch(wanted: readonly ({ readonly code: string } | undefined)[]): Promise<void> {
    const codes = [...new Set(wanted.flatMap((each) => each?.code ?? []))].filter((code) => !this.read.has(code));
    for (const code of codes) this.read.add(code);
    while (codes.length > 0) await this.agent.call(READ_TOOL, { codes: codes.splice(0, MAX_CODES) });
  }
}
