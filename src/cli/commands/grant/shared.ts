/**
 * This folder has the `grant` commands, which compare, test and suggest grant files.
 *
 * Where `grant test` and `grant suggest` get their calls.
 */

import { Refusal, usage } from "../../../core/index.js";
import { parseCalls, recordedCalls, type SampleCall } from "../../../grants/index.js";
import { nameOf, readText } from "../../../system/index.js";
import { AUDIT_FLAGS, FILTER_FLAGS, filterOf } from "../../flags/audit.js";
import { READER_FLAGS } from "../../flags/gate.js";
import { LEDGER_FLAG } from "../../flags/ledger.js";
import { FILE } from "../../flags/values.js";
import { type Given, longName, one } from "../../framework/flag.js";
import { recordsIn } from "../../io/file-kind.js";
import type { Output } from "../../io/output.js";
import { withAudit } from "../audit/shared.js";

export const CALLS_FLAGS = {
  calls: one(FILE, "JSON Lines of {action, args}, a custody log or a ledger's file; - is stdin (default: the ledger)"),
  ...FILTER_FLAGS,
  root: AUDIT_FLAGS.root,
  recorder: AUDIT_FLAGS.recorder,
  ...LEDGER_FLAG,
  ...READER_FLAGS,
};

type CallsFlags = Given<typeof CALLS_FLAGS>;

/** `verdicts` chooses among recorded calls, unless `--verdict` does. */
export async function readCalls(flags: CallsFlags, out: Output, verdicts?: readonly string[]): Promise<SampleCall[]> {
  const { calls: path } = flags;
  const kind = path === undefined || path === "-" ? undefined : recordsIn(path);
  if (path !== undefined && !kind) {
    const filter = Object.keys(FILTER_FLAGS).find((name) => name in flags);
    if (filter) throw usage(`${longName(filter)} chooses among recorded calls, and ${nameOf(path)} is not a log`);
    return parseCalls(await readText(path), nameOf(path));
  }
  const filter = await filterOf(flags);
  const source = {
    ...flags,
    ...(kind === "ledger" && { ledger: path, gate: undefined }),
    failOn: ["none" as const],
    allowRedacted: true,
  };
  const { result, calls, unkept } = await withAudit(source, kind === "log" ? [path as string] : [], (audit) =>
    recordedCalls(audit, { ...filter, verdicts: filter.verdicts ?? verdicts }),
  );
  if (result.error)
    throw new Refusal("unreadable", `the calls cannot be trusted: ${result.error.message}`, {
      hint: result.error.hint,
    });
  if (unkept > 0) out.warn(`${unkept} call(s) were left out, because their arguments are not on record`);
  return calls;
}
