/** What one run of the hook leaves for a later one. It is kept in the home, out of the agent's reach. */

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

export class HookMemory<T extends Json> {
  constructor(private readonly folder: string) {}

  get(id: string): T | undefined {
    const path = join(this.folder, id);
    return exists(path) ? (parseJson(decode(readBytes(path))) as T) : undefined;
  }

  /** Gives what is kept under the id afterwards. Of two runs that race, the first one's value stands. */
  add(id: string, value: T): T {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return createFile(join(this.folder, id), writeJson(value), 0o600) ? value : (this.get(id) ?? value);
  }

  remove(id: string): void {
    if (exists(join(this.folder, id))) rmSync(join(this.folder, id), { force: true });
  }

  forgetOld(): void {
    for (const name of exists(this.folder) ? readdirSync(this.folder) : []) {
      const changed = statSync(join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - changed > KEPT_FOR) this.remove(name);
    }
  }
}
