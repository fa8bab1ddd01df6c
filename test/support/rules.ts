/** One rule, as a token's and as a deny rule. */
import { Arguments } from "../../src/core/caveats/arguments.js";
import { conditionFault } from "../../src/core/caveats/rules/condition.js";
import { ruleDenies } from "../../src/core/caveats/rules/deny.js";
import { parseCondition } from "../../src/core/caveats/rules/parse.js";

export const holds = (rule: string, args: unknown) => !conditionFault(parseCondition(rule), new Arguments(args));
export const denies = (rule: string, args: unknown) => ruleDenies(parseCondition(rule), new Arguments(args));
