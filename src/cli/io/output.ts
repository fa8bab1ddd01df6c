/**
 * This folder is how a command reads files, asks a person and prints.
 *
 * All that a command says. Results go to stdout and messages to stderr; with `--json`, stdout holds one object.
 */
import { type Json, Refusal, type RefusalDetails, writeJson } from "../../core/index.js";
import { localNames } from "../views/names.js";
import { withFlags, withHints } from "./hints.js";
import { Stdout } from "./stdout.js";
import { escapeControls, type Line, painterFor, styled, withoutSecrets } from "./terminal.js";

/** A refusal, or an audit's problem. */
export type Failure = RefusalDetails & { readonly kind: string; readonly code: string; readonly message: string };

export function exitStatusOf({ kind }: Pick<Failure, "kind">): number {
  return kind === "NeedsHuman" ? 3 : kind === "CannotDecide" ? 2 : 1;
}

export function plainFailure(failure: Failure | Refusal): Failure {
  const plain = failure instanceof Refusal ? withHints(failure).toJSON() : withFlags(failure);
  return { ...plain, message: withoutSecrets(plain.message) };
}

export const jsonLine = (value: object): string => `${escapeControls(writeJson(value as Json))}\n`;

let stdout: Stdout | undefined;

export class Output {
  /** A DID with its local name, if it has one. */
  readonly who = localNames();

  constructor(readonly json: boolean) {}

  /** Whatever writes to stdout takes it from here. */
  get stdout(): Stdout {
    stdout ??= new Stdout((refusal) => this.explain(refusal));
    return stdout;
  }

  /** The command's result: `value` for scripts, or `lines` for people. */
  result(value: object, lines: () => readonly Line[] = () => []): void {
    if (this.json) this.write(jsonLine({ ok: true, ...value }));
    else this.print(...lines());
  }

  print(...lines: Line[]): void {
    if (lines.length > 0) this.write(lines.map(painterFor(process.stdout)).join(""));
  }

  /** Text that is already safe. */
  write(text: string): void {
    this.stdout.write(text);
  }

  /**
   * Writes one piece of a listing, or rejects. A reader such as `head` may leave early. The command then goes on
   * unheard, since to stop before its verdict would turn a refusal into a success.
   */
  async offer(text: string): Promise<void> {
    if (this.stdout.isUnread) return;
    await this.stdout.send(text).catch((error: unknown) => {
      if (!this.stdout.isUnread) throw error;
    });
  }

  /** Writes one piece of a listing that has no end. With no reader left it has no purpose, and the process ends. */
  async stream(text: string): Promise<void> {
    await this.offer(text);
    if (this.stdout.isUnread) process.exit();
  }

  /** For people only. */
  note(...lines: Line[]): void {
    if (!this.json && lines.length > 0) this.say(...lines);
  }

  readonly warn = (message: string): void => this.say([styled("yellow", "warning: "), message]);

  say(...lines: Line[]): void {
    if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => undefined);
    process.stderr.write(lines.map(painterFor(process.stderr)).join(""));
  }

  /** Reports a failure, with whatever else the result holds, and returns its exit status. */
  fail(failure: Failure | Refusal, rest: object = {}, about?: string): number {
    if (this.json && !this.stdout.hasFailed) this.write(jsonLine({ ok: false, ...rest, error: plainFailure(failure) }));
    else this.explain(failure, about);
    return exitStatusOf(failure);
  }

  explain(failure: Failure | Refusal, about?: string): void {
    const { kind, message, link, caveat, hint } = plainFailure(failure);
    const label = kind === "NeedsHuman" ? styled("yellow", "needs a human: ") : styled("red", "error: ");
    const lines: Line[] = [[label, about ? `${about}: ` : "", this.who.within(message)]];
    if (link)
      lines.push(`  at link ${link.number}, from ${this.who.full(link.issuer)} to ${this.who.full(link.delegate)}`);
    if (caveat) lines.push(`  its ${caveat.type} caveat: ${this.who.within(caveat.allows)}`);
    if (hint) lines.push([styled("dim", "hint: "), this.who.within(hint)]);
    this.say(...lines);
  }
}

/** A warning goes to stderr with or without `--json`, so code that has no `Output` at hand can give one. */
export const warn = (message: string): void => new Output(false).warn(message);
