/**
 * The folder in which an auditor keeps its own snapshots. Nothing in it is signed: it is believed
 * because no gate can write there. A file is named for what it is about, and for its own hash.
 */
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../core/crypto/hash.js";
import { exists } from "../../system/files.js";

/** The folder holds no more files than this, whole or not. The oldest go first. */
export const SNAPSHOTS_KEPT = 8;

const OURS = /^[0-9a-f]{32}\.[\w-]+\.(?:db|draft)$/;

async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}

export class SnapshotFolder {
  /** What another `release` kept is never found, since it may have judged differently. */
  constructor(
    readonly path: string,
    private readonly release: string,
  ) {}

  /** The file that was kept about this, if any. It throws if the file is damaged. */
  async find(about: string): Promise<string | undefined> {
    const [name] = this.kept(about);
    if (name === undefined) return undefined;
    const path = join(this.path, name);
    if (name !== `${this.keyOf(about)}.${await hashOf(path)}.db`) throw new Error(`${path} is damaged`);
    return path;
  }

  /** Makes an empty file and has `write` fill it, for `keep` or `drop`. */
  draft(about: string, write: (path: string) => void): string {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    const path = join(this.path, `${this.keyOf(about)}.${randomUUID()}.draft`);
    writeFileSync(path, "", { mode: 0o600, flag: "wx" });
    try {
      write(path);
    } catch (error) {
      this.drop(path);
      throw error;
    }
    return path;
  }

  async keep(about: string, draft: string): Promise<void> {
    const name = `${this.keyOf(about)}.${await hashOf(draft)}.db`;
    this.forget(about);
    renameSync(draft, join(this.path, name));
    const files = this.names().map((own) => join(this.path, own));
    const times = new Map(files.map((path) => [path, statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
    for (const [path] of [...times].sort(([, a], [, b]) => b - a).slice(SNAPSHOTS_KEPT)) this.drop(path);
  }

  forget(about: string): void {
    for (const name of this.kept(about)) this.drop(join(this.path, name));
  }

  drop(path: string): void {
    rmSync(path, { force: true });
  }

  private keyOf(about: string): string {
    return sha256(`${this.release}\n${about}`).slice(0, 32);
  }

  private names(): string[] {
    return exists(this.path) ? readdirSync(this.path).filter((name) => OURS.test(name)) : [];
  }

  private kept(about: string): string[] {
    return this.names().filter((name) => name.startsWith(this.keyOf(about)) && name.endsWith(".db"));
  }
}
