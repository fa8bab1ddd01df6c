import { shellWord } from "../../../system/index.js";
import type { Completes } from "../flag.js";
import { GENERATED, KEY_NAMES, type Node, spellings } from "./tree.js";

const offerOf = (completes: Completes | undefined): string =>
  typeof completes === "object" ? completes.join(",") : `<${completes ?? "text"}>`;

function clause({ path, commands, flags, operands }: Node): string {
  const values = flags.flatMap((flag) =>
    flag.value ? spellings(flag).map((name) => `${name}=${offerOf(flag.value?.completes)}`) : [],
  );
  return `    ${shellWord(`trustchain ${path}`.trim())})
      commands=' ${commands.map(({ name }) => name).join(" ")} '
      flags='${flags.map(({ name }) => name).join(" ")}'
      values=' ${values.join(" ")} '
      operand='${offerOf(operands.at(-1)?.completes)}' ;;`;
}

export const bash = (nodes: readonly Node[]): string => `${GENERATED}

_trustchain_describe() {
  case $1 in
${nodes.map(clause).join("\n")}
  esac
}

_trustchain() {
  local name=trustchain commands flags values operand offer= words= word at current=$2
  _trustchain_describe "$name"
  for ((at = 1; at < COMP_CWORD; at++)); do
    word=\${COMP_WORDS[at]}
    if [[ $offer ]]; then
      # Bash makes three words of --flag=value.
      [[ $word == = ]] || offer=
    elif [[ $word == -- ]]; then
      offer='<file>'
      break
    elif [[ $values == *" $word="* ]]; then
      offer=\${values#*" $word="}
      offer=\${offer%% *}
    elif [[ $commands == *" $word "* ]]; then
      name="$name $word"
      _trustchain_describe "$name"
    fi
  done
  if [[ ! $offer && $current == -* ]]; then
    words=$flags
  elif [[ ! $offer ]]; then
    words=$commands offer=$operand
  fi
  case $offer in
    '<key>') words="$words $(${KEY_NAMES})" ;;
    '<'*) ;;
    *) words="$words \${offer//,/ }" ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
  if [[ $offer == '<file>' || $offer == '<key>' ]]; then
    while IFS= read -r word; do
      COMPREPLY+=("$word")
    done < <(compgen -f -- "$current")
    compopt -o filenames 2>/dev/null
  fi
  return 0
}

complete -F _trustchain trustchain
`;
