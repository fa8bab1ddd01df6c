/** What the hook remembers from one event to the next, out of the agent's reach. */

import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { MILLISECONDS } from "../../core/base/time.js";
import { parseJson } from "../../core/json/parse.js";
import type { Json } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { decode, exists, readBytes } from "../../system/files.js";
import { createFile } from "../../system/save.js";

/** An agent need not send the event after a tool, as when its user declines the call. */
const KEPT_FOR = 7 * MILLISECONDS.d;

/** The most that a run remembers of each kind, since its program can send any number of events. */
const MOST_KEPT = 4096;

export interface Memory<T> {
  get(id: string): T | undefined;
  /** Gives what is kept under the id afterwards. Of two events that race, the first one's value stands. */
  add(id: string, value: T): T;
  remove(id: string): void;
  forgetOld(): void;
}

export interface Memories {
  /** The calls of each tool that has not ended. */
  readonly running: Memory<{ records: readonly number[]; tickets?: readonly string[]; since: number }>;
  readonly subAgents: Memory<{ seed: string; token: string }>;
}

/** For the hook command, of which each event is a new process. */
export function memoriesIn(folder: string): Memories {
  return { running: new HookMemory(join(folder, "running")), subAgents: new HookMemory(join(folder, "sub-agents")) };
}

export function memoriesInProcess(): Memories {
  return { running: new ProcessMemory(), subAgents: new ProcessMemory() };
}

class ProcessMemory<T> implements Memory<T> {
  private readonly kept = new Map<string, T>();

  get(id: string): T | undefined {
    return this.kept.get(id);
  }

  add(id: string, value: T): T {
    if (!this.kept.has(id)) this.kept.set(id, value);
    this.forgetOld();
    return this.kept.get(id) ?? value;
  }

  remove(id: string): void {
    this.kept.delete(id);
  }

  forgetOld(): void {
    if (this.kept.size > MOST_KEPT) this.remove(this.kept.keys().next().value as string);
  }
}

export class HookMemory<T extends Json> implements Memory<T> {
  constructor(private readonly folder: string) {}

  get(id: string): T | undefined {
    const path = join(this.folder, id);
    return exists(path) ? (parseJson(decode(readBytes(path))) as T) : undefined;
  }

  add(id: string, value: T): T {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return createFile(join(this.folder, id), writeJson(value), 0o600) ? value : (this.get(id) ?? value);
  }

  remove(id: string): void {
    if (exists(join(this.folder, id))) rmSync(join(this.folder, id), { force: true });
  }

  values(): T[] {
    const ids = exists(this.folder) ? readdirSync(this.folder) : [];
    // A name with a dot first is a file that is still being written.
    return ids.filter((id) => !id.startsWith(".")).flatMap((id) => this.get(id) ?? []) as T[];
  }

  forgetOld(): void {
    for (const name of exists(this.folder) ? readdirSync(this.folder) : []) {
      const changed = statSync(join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - changed > KEPT_FOR) this.remove(name);
    }
  }
}
