/** All that a command says. Results go to stdout and messages to stderr; with `--json`, stdout holds one object. */
import { once } from "node:events";
import { fstatSync, fsyncSync } from "node:fs";
import { type Json, Refusal, type RefusalDetails, writeJson } from "../../core/index.js";
import { localNames } from "../views/names.js";
import { withHints } from "./hints.js";
import { escapeControls, type Line, painterFor, styled, withoutSecrets } from "./terminal.js";

/** A refusal, or an audit's problem. */
export type Failure = RefusalDetails & { readonly kind: string; readonly code: string; readonly message: string };

export function exitStatusOf({ kind }: Pick<Failure, "kind">): number {
  return kind === "NeedsHuman" ? 3 : kind === "CannotDecide" ? 2 : 1;
}

export function plainFailure(failure: Failure | Refusal): Failure {
  const plain = failure instanceof Refusal ? withHints(failure).toJSON() : failure;
  return { ...plain, message: withoutSecrets(plain.message) };
}

export const jsonLine = (value: object): string => `${escapeControls(writeJson(value as Json))}\n`;

export class Output {
  /** A DID with its local name, if it has one. */
  readonly who = localNames();
  private isLost = false;

  constructor(readonly json: boolean) {}

  /** The command's result: `value` for scripts, or `lines` for people. */
  result(value: object, lines: () => readonly Line[] = () => []): void {
    if (this.json) this.write(jsonLine({ ok: true, ...value }));
    else this.print(...lines());
  }

  print(...lines: Line[]): void {
    if (lines.length > 0) this.write(lines.map(painterFor(process.stdout)).join(""));
  }

  /** Text that is already safe. Returns false if stdout wants a pause. */
  write(text: string): boolean {
    if (process.stdout.listenerCount("error") === 0) process.stdout.on("error", (error) => this.lost(error));
    return !this.isLost && process.stdout.write(text);
  }

  /** Writes one piece of a listing. With no reader left, the listing has no purpose, and the process ends. */
  async stream(text: string): Promise<void> {
    if (!this.write(text) && !this.isLost) await once(process.stdout, "drain").catch(() => undefined);
    if (this.isLost) process.exit();
  }

  /** Resolves once all that was written has left the process and, if stdout is a file, is on disk. */
  async settled(): Promise<void> {
    const failure = await new Promise((resolve) => process.stdout.write("", resolve));
    if (failure || this.isLost) throw new Refusal("unreadable", "the output could not be written");
    if (fstatSync(process.stdout.fd).isFile()) fsyncSync(process.stdout.fd);
  }

  /** For people only. */
  note(...lines: Line[]): void {
    if (!this.json) this.say(...lines);
  }

  readonly warn = (message: string): void => this.say([styled("yellow", "warning: "), message]);

  say(...lines: Line[]): void {
    if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => undefined);
    process.stderr.write(lines.map(painterFor(process.stderr)).join(""));
  }

  /** Reports a failure, with whatever else the result holds, and returns its exit status. */
  fail(failure: Failure | Refusal, rest: object = {}, about?: string): number {
    if (this.json) this.write(jsonLine({ ok: false, ...rest, error: plainFailure(failure) }));
    else this.explain(failure, about);
    return exitStatusOf(failure);
  }

  explain(failure: Failure | Refusal, about?: string): void {
    const { kind, message, link, caveat, hint } = plainFailure(failure);
    const label = kind === "NeedsHuman" ? styled("yellow", "needs a human: ") : styled("red", "error: ");
    const lines: Line[] = [[label, about ? `${about}: ` : "", this.who.within(message)]];
    if (link)
      lines.push(`  at link ${link.number}, from ${this.who.full(link.issuer)} to ${this.who.full(link.delegate)}`);
    if (caveat) lines.push(`  its ${caveat.type} caveat: ${caveat.allows}`);
    if (hint) lines.push([styled("dim", "hint: "), this.who.within(hint)]);
    this.say(...lines);
  }

  /**
   * A reader such as `head` may leave early. The command then goes on unheard, since to stop before its verdict
   * would turn a refusal into a success.
   */
  private lost(error: NodeJS.ErrnoException): void {
    const wasLost = this.isLost;
    this.isLost = true;
    if (wasLost || error.code === "EPIPE") return;
    this.explain(new Refusal("unreadable", `cannot write the output: ${error.message}`));
    process.once("exit", () => {
      process.exitCode ||= 2;
    });
  }
}

/** A warning goes to stderr with or without `--json`, so code that has no `Output` at hand can give one. */
export const warn = (message: string): void => new Output(false).warn(message);
