import { closeSync, fsyncSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RunLock } from "./lock.js";
import { type AgentPrompt, indexBriefing, mergeLibraries } from "./manifest/agent-prompt.js";
import { settleManifest } from "./manifest/create-or-resume.js";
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
  /** Sees each line that the folder already holds, and whether it is its trial's score. */
  readonly onSaved?: ((head: TrialHead, scored: boolean) => void) | undefined;
  /** How long a writer in another container has to show that it lives. Default: 5,000. */
  readonly lockPatienceMs?: number | undefined;
}

/** The one writer of a run folder. Writes are synchronous, so a line that `append` took survives `kill -9`. */
export class RunWriter {
  /** Where every trial stands, earlier lines included. */
  readonly ledger: Ledger;
  readonly #lock: RunLock;
  readonly #file: string;
  #manifest: Manifest;
  #fd: number | undefined;
  #end: Cursor = FILE_START;
  /** Whether part of a line may lie beyond `#end`. */
  #torn = true;

  static async open(dir: string, manifest: Manifest, options: WriterOptions = {}): Promise<RunWriter> {
    let held: { release(): void } | undefined;
    try {
      mkdirSync(dir, { recursive: true });
      const lock = await RunLock.take(dir, options.lockPatienceMs);
      held = lock;
      const writer = new RunWriter(dir, settleManifest(dir, manifest, options.resume ?? false), lock);
      await writer.#catchUp(options.onSaved);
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

  /** As it is on disk: a resumed run keeps its first id. */
  get manifest(): Manifest {
    return this.#manifest;
  }

  /**
   * Records one attempt, and what its agent was given (by default, the scenario's instructions and tools).
   * True when this line is the trial's score. A failure is an `InputError`, and leaves the run as it was.
   */
  append(trial: Trial, briefing?: AgentPrompt, bodyJson?: Buffer): boolean {
    const { offset, line } = this.#end;
    this.ledger.check(trial, line);
    this.#lock.confirm();
    const pieces = encodeTrial(briefing ? { ...trial, ...this.#keep(briefing) } : trial, bodyJson);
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

  async #catchUp(onSaved: WriterOptions["onSaved"]): Promise<void> {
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
      else this.#cutTornEnd(fd);
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  /** Puts a briefing into the manifest, before any line refers to it. */
  #keep(briefing: AgentPrompt): Pick<Trial, "prompts" | "toolset"> {
    const { prompts, toolset, library } = indexBriefing(briefing);
    if (!this.#manifest.toolsets[toolset] || prompts.some((hash) => !this.#manifest.prompts[hash])) {
      const grown = { ...this.#manifest, ...mergeLibraries(this.#manifest, library) };
      writeManifest(this.dir, grown);
      this.#manifest = grown;
    }
    return { prompts, toolset };
  }

  #cutTornEnd(fd: number): void {
    if (this.#torn) ftruncateSync(fd, this.#end.offset);
    this.#torn = false;
  }

  #write(...pieces: Buffer[]): void {
    if (this.#fd === undefined) throw new Error("The run has been closed.");
    try {
      this.#cutTornEnd(this.#fd);
      for (const piece of pieces) writeFileSync(this.#fd, piece);
    } catch (error) {
      this.#torn = true;
      throw writeError(error, this.#file);
    }
    const offset = pieces.reduce((end, { length }) => end + length, this.#end.offset);
    this.#end = { offset, line: this.#end.line + 1 };
  }
}
