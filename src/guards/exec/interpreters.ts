/** The words of a command that a well-known interpreter could run as code. Where that is in doubt, it could. */
import { basename } from "node:path";

interface Interpreter {
  readonly name: RegExp;
  /** Options after which code follows. */
  readonly inline: RegExp;
  /** Whether that code is the option's own value, its value and the end of the options, or the first operand. */
  readonly code: "value" | "last value" | "operand";
  /** Options known to take no value. Any other is taken to have one, unless it has an `=`. */
  readonly plain: RegExp;
}

const INTERPRETERS: readonly Interpreter[] = [
  {
    name: /^(?:ba|da|z|k|mk|a|c|tc)?sh$/,
    inline: /^-[a-zA-Z]*c/,
    code: "operand",
    plain: /^(?:[-+][a-np-zA-NP-Z]+|--(?:login|norc|noprofile|posix))$/,
  },
  { name: /^fish$/, inline: /^(?:-[ilnN]*c|--command)$/, code: "value", plain: /^-[ilnN]+$/ },
  { name: /^python[\d.]*$/, inline: /^-[bBEIOPqsSu]*[cm]$/, code: "last value", plain: /^-[bBEIOPqsSu]+$/ },
  { name: /^node(?:js)?$/, inline: /^(?:-[ep]|-pe|--eval|--print)$/, code: "value", plain: /^--no-/ },
  { name: /^(?:perl[\d.]*|ruby[\d.]*)$/, inline: /^-[alnpw]*[eE]$/, code: "value", plain: /^-[alnpwT]+$/ },
];

const isOption = (word = ""): boolean => /^[-+]./.test(word);

/**
 * Its options, their values and its script. A name that is not the command's first word may be only an argument,
 * as the second `sh` is in `sh -c SCRIPT sh VALUE`, so there the first operand counts only after an option.
 */
function codeAfter({ inline, code, plain }: Interpreter, words: readonly string[], isProgram: boolean): string[] {
  let at = 0;
  let hasCode = false;
  while (isOption(words[at])) {
    const option = words[at++] as string;
    if (option === "--") break;
    const takesCode = code !== "operand" && inline.test(option);
    const takesValue = !plain.test(option) && !/^--[^=]+=/.test(option);
    // Code may itself start with a dash, but `node -p -e CODE` is two options.
    if (takesCode ? !inline.test(words[at] ?? "") : takesValue && !isOption(words[at])) at++;
    if (takesCode && code === "last value") return words.slice(0, at);
    hasCode ||= takesCode;
  }
  return words.slice(0, hasCode || !(isProgram || at > 0) ? at : at + 1);
}

export function codeIn(words: readonly string[]): string[] {
  return words.flatMap((word, at) => {
    // It takes options anywhere, and hands its operands to a shell.
    if (basename(word) === "su") return words.slice(at + 1);
    const interpreter = INTERPRETERS.find(({ name }) => name.test(basename(word)));
    return interpreter ? codeAfter(interpreter, words.slice(at + 1), at === 0) : [];
  });
}
