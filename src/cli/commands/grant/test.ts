import { clip, writeJson } from "../../../core/index.js";
import { GRANT_VERDICTS, keyWarnings, type TestedCall, testGrant } from "../../../grants/index.js";
import { grantFileAt, PROJECT_FLAG } from "../../flags/grant.js";
import { findIdentity } from "../../flags/keys.js";
import { defineCommand, signTyped } from "../../framework/command.js";
import { type Line, styled } from "../../io/terminal.js";
import { CALLS_FLAGS, readCalls } from "./shared.js";

const STYLES = { allow: "green", ask: "yellow", refuse: "red" } as const;

const isUnmet = ({ expect, verdict }: TestedCall): boolean => expect !== undefined && expect !== verdict;

function resultLines(result: TestedCall): Line[] {
  const { verdict, action, args, entry, reason, expect, line, record, was } = result;
  const place = record === undefined ? `line ${line}` : `record ${record}, which was ${was}`;
  return [
    [
      styled(STYLES[verdict], verdict.padEnd(8)),
      `${clip(action, 60)} ${clip(writeJson(args), 100)}`,
      styled("dim", `  (${place})`),
    ],
    [
      styled(
        "dim",
        `        ${clip(entry ? `by the entry at line ${entry.line}: ${entry.text}` : (reason ?? ""), 300)}`,
      ),
    ],
    ...(isUnmet(result) ? [[styled("red", `        expected ${expect}`)]] : []),
  ];
}

export const grantTest = defineCommand({
  name: "grant test",
  summary: "Show what a grant file would allow, ask about and refuse",
  details:
    "It needs no key and no ledger, and decides with the real verifier. A call may state its expect: allow, ask or refuse. Given a ledger or a log, it shows what a changed grant would have stopped.",
  operands: [{ syntax: "<file>", help: "the grant file", completes: "file" }],
  flags: { ...PROJECT_FLAG, ...CALLS_FLAGS },
  examples: [
    { does: "in CI", line: "grant test coder.yaml --calls calls.jsonl" },
    { does: "on last week's calls", line: "grant test coder.yaml --agent coder --since 1w" },
  ],
  exits: { 0: "every expect was met", 1: "a call did not get the verdict that it expects" },
  async run(flags, [path = ""], out) {
    const file = await grantFileAt(path, flags);
    const calls = await readCalls(flags, out);
    const tested = await signTyped(() => testGrant(file, calls));
    const { results } = tested;
    const warnings = [...tested.warnings, ...(await keyWarnings(file, findIdentity))];
    const counts = Object.fromEntries(
      GRANT_VERDICTS.map((name) => [name, results.filter(({ verdict }) => verdict === name).length]),
    );
    const unmet = results.filter(isUnmet).length;
    if (!out.json) for (const result of results) out.print(...resultLines(result));
    for (const warning of warnings) out.warn(warning);
    out.note(`${counts.allow} allowed, ${counts.ask} would ask, ${counts.refuse} refused`);
    const value = { results, counts, unmet, warnings };
    if (unmet > 0)
      return out.fail(
        {
          kind: "Findings",
          code: "expect_unmet",
          message: `${unmet} call(s) did not get the verdict that they expect`,
        },
        value,
      );
    out.result(value);
    return 0;
  },
});
