import {
  Cursor,
  type FindingType,
  isIndexed,
  type Listed,
  type ListOptions,
  listIndexed,
  listRecords,
  type RecordRow,
} from "../../../audit/index.js";
import { toRefusal, usage } from "../../../core/index.js";
import {
  AUDIT_FLAGS,
  type AuditFlags,
  FILTER_FLAGS,
  FINDING_TYPES,
  filterOf,
  LOGS,
  SELECTION_FLAGS,
} from "../../flags/audit.js";
import { choice, FILE, listOf } from "../../flags/values.js";
import { defineCommand, excludes } from "../../framework/command.js";
import { many, one, toggle } from "../../framework/flag.js";
import { feedOf } from "../../io/feed.js";
import { exitStatusOf, jsonLine, plainFailure } from "../../io/output.js";
import { ROW_FORMATS, rowFormat } from "../../views/rows.js";
import { AUDIT_EXITS, auditOf, auditOptionsOf, noteGaps, withSources } from "./shared.js";

function list(
  flags: AuditFlags & { follow?: boolean; quick?: boolean },
  logs: readonly string[],
  filter: ListOptions,
  emit: (row: RecordRow, event?: object) => Promise<void>,
): Promise<Listed> {
  return withSources(flags, logs, async (opened) => {
    if (!flags.quick) return auditOf(flags, opened, (audit) => listRecords(audit, filter, emit));
    if (!opened.ledger || !isIndexed(filter) || flags.checkpoint || flags.audited || flags.archive)
      throw usage(
        "--quick reads one --agent from a ledger's index",
        "it takes no log, checkpoint or archive, and none of --run, --descendants, --token, --finding, --follow and --cursor",
      );
    return listIndexed(opened.ledger, await auditOptionsOf(flags, opened), filter, emit);
  });
}

export const auditLog = defineCommand({
  name: "audit log",
  summary: "List records, filtered",
  details:
    "Only records that verify are listed. A name on a proof that did not verify is shown as claimed, and never counts as that agent's.",
  operands: [LOGS],
  flags: {
    run: SELECTION_FLAGS.run,
    ...FILTER_FLAGS,
    finding: many<FindingType>(listOf(choice("finding", FINDING_TYPES)), "only records with these findings"),
    format: one(choice("format", ROW_FORMATS), "table (the default), jsonl, csv, or ocsf for a SIEM"),
    redact: toggle("leave out arguments, and the messages that may quote them"),
    cursor: one(FILE, "list only what comes after the last record written with this file, and keep the place there"),
    follow: toggle("go on listing records as they are added", "f"),
    full: toggle("audit every record first (the default)"),
    quick: toggle("with --agent on a ledger: read only its records, and so miss one that was removed"),
    ...AUDIT_FLAGS,
  },
  examples: [
    { does: "what the latest run did", line: "audit log --run last" },
    {
      does: "what an agent and those below it did in two days",
      line: "audit log --agent coder --descendants --since 2d",
    },
    {
      does: "refusals in an exported log, for a spreadsheet",
      line: "audit log custody.jsonl --recorder recorder --verdict refused --format csv",
    },
    {
      does: "feed a SIEM, and lose nothing across a restart",
      line: "audit log --root root --format ocsf --redact --follow --cursor siem.cursor",
    },
  ],
  exits: AUDIT_EXITS,
  async run(flags, logs, out) {
    if (out.json && (flags.follow || flags.format || flags.cursor))
      throw usage("--json prints one object", "for a stream, use --format jsonl");
    excludes(flags, "full", "quick");
    excludes(flags, "follow", "finding");
    excludes(flags, "cursor", "finding");
    if (flags.cursor && logs.length > 1) throw usage("--cursor takes one log");
    if (flags.follow && logs.length > 1) throw usage("--follow takes one log");
    const { write, delivered } = feedOf(out, flags);
    const filter = {
      ...(await filterOf(flags)),
      run: flags.run,
      follow: flags.follow,
      findings: flags.finding,
      redact: flags.redact,
      ocsf: flags.format === "ocsf" ? { nameOf: out.who.of } : undefined,
      cursor: flags.cursor === undefined ? undefined : await Cursor.open(flags.cursor, delivered),
    };
    const format = rowFormat(flags.format ?? "table", out.who, logs.length > 1);
    let count = 0;
    const listed = await list(flags, logs, filter, (row, event) => {
      const first = count++ === 0;
      return write(
        out.json
          ? (first ? '{"records":[' : ",") + jsonLine(row).trimEnd()
          : (first ? format.head : "") + format.row(row, event),
      );
    }).catch((thrown) => ({ error: toRefusal(thrown), not_checked: [] }));
    const { error, not_checked } = listed;
    const rest = jsonLine({ ok: !error, count, not_checked, error: error && plainFailure(error) });
    if (out.json) await write(`${count === 0 ? '{"records":[' : ""}],${rest.slice(1)}`);
    else if (error) out.explain(error);
    else if (count === 0 && flags.format === "csv") await write(format.head);
    if (!error && count === 0) out.note(flags.cursor ? "no new record matches" : "no record matches");
    if (!error) noteGaps(not_checked, out);
    return error ? exitStatusOf(error) : 0;
  },
});
