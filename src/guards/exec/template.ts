/** The operator's command line, and how signed arguments enter it: as values only, never as a program, option or script. */

import { quote, Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { field, isScalar, type Json } from "../../core/json/value.js";
import type { Authenticated } from "../../core/statements/proof.js";
import { constrainedArguments } from "../../core/token/rights.js";
import { codeIn } from "./interpreters.js";

/** `{{name}}` is a literal `{name}`, and `${name}` is left for whatever reads it. */
const PLACEHOLDER = /\{(\{[\p{L}_][\p{L}\p{N}_.-]*\})\}|(?<!\$)\{([\p{L}_][\p{L}\p{N}_.-]*)\}/gu;

/** Linux refuses a longer one, and would do so after the proof was spent. */
const WORD_BYTES = 128 * 1024 - 1;

const placeholdersIn = (word: string): RegExpExecArray[] =>
  [...word.matchAll(PLACEHOLDER)].filter(([, , name]) => name);

function textOf(args: Json, name: string): string {
  const value = field(args, name) ?? name.split(".").reduce<Json | undefined>(field, args);
  if (value === undefined) {
    const hint = `if the braces are meant for the command, write {{${name}}}`;
    throw new Refusal("argument_unbound", `the command needs argument ${quote(name)}, which the proof lacks`, { hint });
  }
  if (value !== null && isScalar(value) && !String(value).includes("\0")) return String(value);
  throw new Refusal("argument_unsafe", `argument ${quote(name)} must be text, a number or a boolean, with no NUL`);
}

export class Template {
  private readonly names: readonly string[];

  /** Refuses a command in which any value could become more than a value. */
  constructor(private readonly words: readonly string[]) {
    const hasOne = (word = ""): boolean => placeholdersIn(word).length > 0;
    if (hasOne(words[0])) throw usage("the program cannot be a placeholder: its caller would choose what runs");
    if (codeIn(words).some(hasOne)) {
      throw usage(
        "a placeholder in an interpreter's script or options could be run as code",
        `pass it after the script: sh -c 'deploy "$1"' sh '{env}', or node -- deploy.js '{env}'`,
      );
    }
    const inName = (word: string): boolean => word.startsWith("-") && hasOne(word.split("=")[0]);
    const option = words.find(inName);
    if (option)
      throw usage(`${quote(option)} would let a value name an option`, "write --name={value}, or --name {value}");
    this.names = words.flatMap(placeholdersIn).map(([, , name]) => name as string);
  }

  /** Throws a refusal where the arguments do not fit. */
  fill(args: Json): string[] {
    return this.words.map((word) => {
      const filled = word.replace(PLACEHOLDER, (_, literal?: string, name = "") => literal ?? textOf(args, name));
      if (filled.startsWith("-") && !word.startsWith("-")) {
        throw new Refusal("argument_unsafe", `${word} would be ${quote(filled)}, which reads as an option`);
      }
      if (Buffer.byteLength(filled) > WORD_BYTES)
        throw new Refusal("argument_unsafe", `${word} is too long for a command line`);
      return filled;
    });
  }

  /** A rule on an argument that the command never sees restricts nothing. `accounted` says which ones the operator answers for. */
  objection({ chain, invocation }: Authenticated, accounted: (name: string) => boolean): Refusal | undefined {
    this.fill(invocation.args);
    const loose = constrainedArguments(chain, invocation.action).find(
      (name) => !this.names.includes(name) && !accounted(name),
    );
    if (loose === undefined) return undefined;
    return new Refusal(
      "argument_unbound",
      `the token limits argument ${quote(loose)}, which never reaches the command`,
      {
        topic: "unbound_by_command",
        hint: `pass it as '{${loose}}', state the whole call, or declare it to be a claim`,
      },
    );
  }
}
