import type { Desk } from "../../../support/cli.js";

/** One line for each call in the desk's ledger, and its status for each outcome. */
export async function ledgerOf(desk: Desk) {
  const { records } = await desk.json("audit log");
  return records.flatMap(({ kind, verdict, action, args, detail }) => {
    if (kind === "outcome") return /: (.*), after/.exec(detail)[1];
    return kind === "action" ? `${verdict} ${action} ${args?.command ?? args?.path ?? args?.url ?? args?.name}` : [];
  });
}
