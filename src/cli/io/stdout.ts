/** The process's stdout, made to write all that it is given or to fail. A failure never ends in exit status 0. */
import { fstatSync, fsyncSync, writeFileSync } from "node:fs";
import type { Refusal } from "../../core/index.js";
import { fileFailure } from "../../system/index.js";

export const outputFailure = (error: unknown): Refusal => fileFailure("write", "the output", error);

export class Stdout {
  readonly stream = process.stdout;
  /** Whether it is a regular file. */
  readonly isFile = this.stream.fd !== undefined && fstatSync(this.stream.fd).isFile();
  /** The first failure. Nothing is written after it, so the output has no hole. */
  private failure: NodeJS.ErrnoException | undefined;
  private wasThrown = false;

  /** `report` is told, as the process ends, of a failure that the command did not hear of. */
  constructor(report: (refusal: Refusal) => void) {
    this.stream.on("error", (error) => {
      this.failure ??= error;
    });
    // Node takes a short write to a file for a whole one, and a disk that fills gives just that.
    if (this.isFile) this.stream._write = (chunk, _encoding, done) => done(this.writeWhole(chunk));
    process.once("exit", () => {
      if (!this.failure || this.isUnread) return;
      if (!this.wasThrown) report(outputFailure(this.failure));
      process.exitCode ||= 2;
    });
  }

  get hasFailed(): boolean {
    return this.failure !== undefined;
  }

  /** Whether its reader has left, as `head` does. That alone is no failure of the command. */
  get isUnread(): boolean {
    return this.failure?.code === "EPIPE";
  }

  write(text: string): void {
    if (!this.failure) this.stream.write(text);
  }

  /** Resolves once the text has left the process, and rejects if it cannot. */
  async send(text: string): Promise<void> {
    if (!this.failure) {
      const error = await new Promise<Error | null | undefined>((resolve) => this.stream.write(text, resolve));
      this.failure ??= error ?? undefined;
    }
    this.check();
  }

  /** Throws unless all that was sent has left and, in a file, is on disk. Some disks say only now that they are full. */
  settle(): void {
    try {
      if (this.isFile) fsyncSync(this.stream.fd);
    } catch (error) {
      this.failure ??= error as Error;
    }
    this.check();
  }

  private check(): void {
    if (!this.failure) return;
    this.wasThrown = true;
    throw outputFailure(this.failure);
  }

  private writeWhole(chunk: Buffer): Error | undefined {
    try {
      if (!this.failure) writeFileSync(this.stream.fd, chunk);
    } catch (error) {
      this.failure = error as Error;
    }
    return this.failure;
  }
}
