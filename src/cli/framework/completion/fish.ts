import type { Completes } from "../flag.js";
import { GENERATED, KEY_NAMES, type Node } from "./tree.js";

const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

function offerOf(completes: Completes | undefined): string {
  if (typeof completes === "object") return ` -a ${quoted(completes.join(" "))}`;
  return completes === "key" ? " -F -a '(__trustchain_keys)'" : completes === "file" ? " -F" : " -f";
}

function rules({ path, commands, flags, operands }: Node): string {
  const start = `complete -c trustchain -n ${quoted(`__trustchain_at ${path}`.trim())}`;
  const operand = operands.at(-1)?.completes;
  return [
    ...commands.map(({ name, help }) => `${start} -a ${name} -d ${quoted(help)}`),
    ...(operand ? [start + offerOf(operand)] : []),
    ...flags.map(({ name, short, help, value }) => {
      const takes = value ? ` ${typeof value.completes === "object" ? "-x" : "-r"}${offerOf(value.completes)}` : "";
      return `${start}${short ? ` -s ${short}` : ""} -l ${name.slice(2)}${takes} -d ${quoted(help)}`;
    }),
  ].join("\n");
}

export const fish = (nodes: readonly Node[]): string => `${GENERATED}

function __trustchain_keys
    ${KEY_NAMES}
end

# Whether the words typed so far name exactly this command.
function __trustchain_at
    set -l known ${nodes.flatMap(({ path }) => (path ? [quoted(path)] : [])).join(" ")}
    set -l name
    set -l previous
    for word in (commandline -opc)[2..]
        if contains -- (string join ' ' -- $name $word) $known; and not string match -qr -- '^--(?!json$)[^=]*$' "$previous"
            set -a name $word
        end
        set previous $word
    end
    test "$name" = "$argv"
end

complete -c trustchain -f

${nodes.map(rules).join("\n\n")}
`;
