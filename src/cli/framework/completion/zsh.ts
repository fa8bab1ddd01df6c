import { shellWord } from "../../../system/index.js";
import type { Operand } from "../command.js";
import type { Completes } from "../flag.js";
import { GENERATED, KEY_NAMES, type Node, type ShellFlag, spellings } from "./tree.js";

const ACTIONS = { file: "_files", key: "_trustchain_keys", text: " " };

const actionOf = (completes: Completes | undefined): string =>
  typeof completes === "object" ? `(${completes.join(" ")})` : ACTIONS[completes ?? "text"];

const escaped = (text: string): string => text.replace(/[\\[\]:]/g, "\\$&");

function flagSpecs(flag: ShellFlag): string[] {
  const { help, repeats, value } = flag;
  const takes = value ? `:${escaped(value.name)}:${actionOf(value.completes)}` : "";
  return spellings(flag).map((name) => {
    const joiner = !value ? "" : name.startsWith("--") ? "=" : "+";
    return `${repeats ? "*" : ""}${name}${joiner}[${escaped(help)}]${takes}`;
  });
}

const operandSpec = ({ syntax, completes }: Operand): string =>
  `${syntax.includes("...") ? "*" : ""}:${syntax.replace(/[^\w-]/g, "")}:${actionOf(completes)}`;

function definition({ path, commands, flags, operands }: Node): string {
  const name = `_trustchain ${path}`.trim().replaceAll(" ", "_");
  const rest = commands.length > 0 ? [":command:->command", "*::argument:->rest"] : operands.map(operandSpec);
  const specs = [...flags.flatMap(flagSpecs), ...rest].map(shellWord).join(" \\\n    ");
  if (commands.length === 0) return `${name}() {\n  _arguments -S \\\n    ${specs}\n}`;
  return `${name}() {
  local context state state_descr line
  local -A opt_args
  local -a choices=(
    ${commands.map((command) => shellWord(`${command.name}:${command.help}`)).join("\n    ")}
  )
  _arguments -A '-*' \\
    ${specs} && return
  case $state in
    command) _describe command choices ;;
    rest) (($+functions[${name}_$line[1]])) && ${name}_$line[1] ;;
  esac
}`;
}

export const zsh = (nodes: readonly Node[]): string => `#compdef trustchain
${GENERATED}

_trustchain_keys() {
  local -a names=($(${KEY_NAMES}))
  _alternative 'keys:key:compadd -a names' 'files:file:_files'
}

${nodes.map(definition).join("\n\n")}

if [[ $funcstack[1] == _trustchain ]]; then
  _trustchain "$@"
else
  compdef _trustchain trustchain
fi
`;
