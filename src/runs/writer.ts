import { closeSync, fsyncSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RunLock } from "./lock.js";
import { type AgentPrompt, hashAgentPrompt, mergePromptsAndToolsets } from "./manifest/agent-prompt.js";
import { createOrResumeManifest } from "./manifest/create-or-resume.js";
import { writeManifest } from "./manifest/file.js";
import type { Manifest } from "./manifest/manifest.js";
import { TRIALS_FILE, writeError } from "./run-files.js";
import { Ledger } from "./trials/ledger.js";
import { encodeTrial } from "./trials/line.js";
import { type Cursor, FILE_START, scanHeads } from "./trials/reader.js";
import type { Trial, TrialHead } from "./trials/trial.js";

export interface WriterOptions {
  /** Continue the run in the folder, if there is one and it has the same settings. Default: false. */
  readonly resume?: boolean | undefined;
  /** Called for each line that the folder already holds. `scored` is true for a trial's first pass or fail. */
  readonly onSaved?: ((head: TrialHead, scored: boolean) => void) | undefined;
  /** How long to wait for the heartbeat of a writer in another container before taking its lock. Default: 5,000. */
  readonly lockTimeoutMs?: number | undefined;
}

/** The one writer of a run folder. Writes are synchronous, so a line that `append` took survives `kill -9`. */
export class RunWriter {
  /** The status of every trial, including those that were recorded before a resume. */
  readonly ledger: Ledger;
  readonly #lock: RunLock;
  readonly #file: string;
  #manifest: Manifest;
  #fd: number | undefined;
  #end: Cursor = FILE_START;
  /** Whether a crash or a failed write may have left part of a line after `#end`. */
  #mayHavePartialLine = true;

  static async open(dir: string, manifest: Manifest, options: WriterOptions = {}): Promise<RunWriter> {
    let held: { release(): void } | undefined;
    try {
      mkdirSync(dir, { recursive: true });
      const lock = await RunLock.take(dir, options.lockTimeoutMs);
      held = lock;
      const writer = new RunWriter(dir, createOrResumeManifest(dir, manifest, options.resume ?? false), lock);
      await writer.#readSavedLines(options.onSaved);
      return writer;
    } catch (error) {
      held?.release();
      throw writeError(error, dir);
    }
  }

  private constructor(
    readonly dir: string,
    manifest: Manifest,
    lock: RunLock,
  ) {
    this.#manifest = manifest;
    this.#lock = lock;
    this.#file = join(dir, TRIALS_FILE);
    this.ledger = new Ledger(dir, manifest);
  }

  /** The manifest as it is on disk. A resumed run keeps its original id. */
  get manifest(): Manifest {
    return this.#manifest;
  }

  /**
   * Records one attempt, and what its agent was given (by default, the scenario's instructions and tools). Returns true
   * if this is the trial's first pass or fail. A failure throws `InputError` and leaves the run as it was.
   */
  append(trial: Trial, agentPrompt?: AgentPrompt, bodyJson?: Buffer): boolean {
    const { offset, line } = this.#end;
    this.ledger.check(trial, line);
    this.#lock.confirm();
    const pieces = encodeTrial(agentPrompt ? { ...trial, ...this.#saveAgentPrompt(agentPrompt) } : trial, bodyJson);
    this.#write(...pieces);
    return this.ledger.add(trial, { offset, line, length: this.#end.offset - offset - 1 });
  }

  /** May be called twice. */
  close(): void {
    const fd = this.#fd;
    if (fd === undefined) return;
    this.#fd = undefined;
    try {
      fsyncSync(fd);
    } catch (error) {
      throw writeError(error, this.#file);
    } finally {
      closeSync(fd);
      this.#lock.release();
    }
  }

  async #readSavedLines(onSaved: WriterOptions["onSaved"]): Promise<void> {
    let lacksNewline = false;
    for await (const { trial, span, next } of scanHeads(this.dir)) {
      const scored = this.ledger.add(trial, span);
      onSaved?.(trial, scored);
      this.#end = next;
      lacksNewline = next.line === span.line;
    }
    this.#lock.confirm();
    const fd = openSync(this.#file, "a");
    this.#fd = fd;
    try {
      if (lacksNewline) this.#write(Buffer.from("\n"));
      else this.#dropPartialLine(fd);
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  /** Adds any new prompts and tools to the manifest, before a line refers to them, and returns their hashes. */
  #saveAgentPrompt(agentPrompt: AgentPrompt): Pick<Trial, "prompts" | "toolset"> {
    const { prompts, toolset, contents } = hashAgentPrompt(agentPrompt);
    if (!this.#manifest.toolsets[toolset] || prompts.some((hash) => !this.#manifest.prompts[hash])) {
      const extended = { ...this.#manifest, ...mergePromptsAndToolsets(this.#manifest, contents) };
      writeManifest(this.dir, extended);
      this.#manifest = extended;
    }
    return { prompts, toolset };
  }

  #dropPartialLine(fd: number): void {
    if (this.#mayHavePartialLine) ftruncateSync(fd, this.#end.offset);
    this.#mayHavePartialLine = false;
  }

  #write(...pieces: Buffer[]): void {
    if (this.#fd === undefined) throw new Error("The run has been closed.");
    try {
      this.#dropPartialLine(this.#fd);
      for (const piece of pieces) writeFileSync(this.#fd, piece);
    } catch (error) {
      this.#mayHavePartialLine = true;
      throw writeError(error, this.#file);
    }
    const offset = pieces.reduce((end, { length }) => end + length, this.#end.offset);
    this.#end = { offset, line: this.#end.line + 1 };
  }
}
