/** This folder has the `trust` commands, which work on a trust file. */

import { formatTime, usage } from "../../../core/index.js";
import { parseTrustFile, type TrustedKey, trustWarnings } from "../../../keys/index.js";
import { nameOf, readText } from "../../../system/index.js";
import { trustPath } from "../../config/trust.js";
import { defineCommand } from "../../framework/command.js";
import { columns } from "../../io/terminal.js";

function standingAt(now: number, { roles, from = now, until = Number.POSITIVE_INFINITY }: TrustedKey): string {
  return roles.length === 0 ? "only a name" : now < from ? "not yet" : now < until ? "current" : "retired";
}

export const trustCheck = defineCommand({
  name: "trust check",
  summary: "Explain a trust file",
  details:
    "It refuses a secret key, a repeated name or an unknown field. It warns if no root is current, or the last one ends within 30 days.",
  operands: [{ syntax: "[file]", help: "the trust file (default: --trust, or the trust setting)", completes: "file" }],
  flags: {},
  examples: [{ does: "who is trusted now?", line: "trust check trust.yaml" }],
  exits: { 0: "it is valid, with or without warnings" },
  async run(_flags, [path = trustPath()], out) {
    if (!path) throw usage("name the trust file");
    const file = await parseTrustFile(await readText(path), nameOf(path));
    const now = Date.now();
    const timeOf = (time: number | undefined): string | null => (time === undefined ? null : formatTime(time));
    const keys = file.keys.map((key) => ({
      name: key.name,
      did: key.did,
      roles: key.roles,
      from: timeOf(key.from),
      until: timeOf(key.until),
      standing: standingAt(now, key),
    }));
    const warnings = trustWarnings(file, now);
    const rows = keys.map(({ name, did, roles, from, until, standing }) => [
      name,
      did,
      roles.join(", "),
      standing,
      [from && `from ${from}`, until && `until ${until}`].filter(Boolean).join(" "),
    ]);
    out.result({ keys, warnings }, () => columns(rows));
    for (const warning of warnings) out.warn(warning);
    return 0;
  },
});
