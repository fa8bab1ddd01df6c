/** A file that a shell opened for a stream of events. Each event reaches it whole, even while the file is rotated. */
import {
  type BigIntStats,
  closeSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readlinkSync,
  readSync,
  statSync,
  writeSync,
} from "node:fs";

const statsOf = (descriptor: number): BigIntStats => fstatSync(descriptor, { bigint: true });

function isAt(path: string, file: BigIntStats): boolean {
  const there = statSync(path, { bigint: true, throwIfNoEntry: false });
  return there?.dev === file.dev && there.ino === file.ino;
}

/** For a step that the system, or the file's permissions, may not allow. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Only Linux tells the name of an open file. */
function nameOfOpen(descriptor: number): string | undefined {
  const path = readlinkSync(`/proc/self/fd/${descriptor}`);
  return isAt(path, statsOf(descriptor)) ? path : undefined;
}

function endsInsideLine(descriptor: number, size: bigint): boolean {
  const reader = openSync(`/dev/fd/${descriptor}`, "r");
  try {
    const last = Buffer.alloc(1);
    return readSync(reader, last, 0, 1, size - 1n) === 1 && last.toString() !== "\n";
  } finally {
    closeSync(reader);
  }
}

export class EventFile {
  private readonly path: string | undefined;
  private descriptor: number;
  /** The file's size after the last event. */
  private end = 0n;

  constructor(private readonly given: number) {
    this.descriptor = given;
    this.path = ifPossible(() => nameOfOpen(given));
  }

  /** Adds whole lines. If the file was rotated meanwhile, its compressed copy may lack them, so they are added again. */
  append(text: string): void {
    do {
      if (this.wasRotated()) this.reopen();
      // After a truncation, a descriptor that does not append would leave a run of zeros before the event.
      else if (statsOf(this.descriptor).size < this.end) ifPossible(() => this.reopen());
      this.writeWhole(text);
    } while (this.wasRotated());
  }

  sync(): void {
    fsyncSync(this.descriptor);
  }

  private wasRotated(): boolean {
    const file = statsOf(this.descriptor);
    return this.path === undefined ? file.nlink === 0n : !isAt(this.path, file);
  }

  private reopen(): void {
    if (this.path === undefined) throw new Error("its file was deleted");
    this.sync();
    const next = openSync(this.path, "a", Number(statsOf(this.descriptor).mode) & 0o666);
    if (this.descriptor !== this.given) closeSync(this.descriptor);
    this.descriptor = next;
    this.end = 0n;
  }

  private writeWhole(text: string): void {
    const { descriptor } = this;
    const { size } = statsOf(descriptor);
    // A crash may have left part of a line, which would spoil the event that follows it.
    const isTorn = size > 0n && size !== this.end && ifPossible(() => endsInsideLine(descriptor, size));
    const bytes = Buffer.from(isTorn ? `\n${text}` : text);
    let written = 0;
    try {
      while (written < bytes.length) written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const isOwnTail = statsOf(descriptor).size === size + BigInt(written);
      if (isOwnTail) ifPossible(() => ftruncateSync(descriptor, Number(size)));
      throw error;
    }
    this.end = size + BigInt(bytes.length);
  }
}
