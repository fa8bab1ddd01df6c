/** Runs: the table of those on record, and the lines with which one ends. */

import type { Run } from "../../audit/index.js";
import { clip } from "../../core/index.js";
import type { Activity, StoppedCall } from "../../guards/sandbox/index.js";
import { columns, type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

const CALLS_SHOWN = 3;
const HOSTS_SHOWN = 6;

/** Enough of a sandbox's id to tell it from every other. An agent's own ids may start with the time, and are shown whole. */
export const shortRunId = (id: string): string => (id.length === 64 ? id.slice(0, 12) : id);

export function runTable(runs: readonly Run[], who: Names): Line[] {
  const rows = runs.map(({ id, started, agent, calls, ended, sandboxed, command }) => [
    shortRunId(id),
    started.replace(/\.\d+/, ""),
    agent ? who.briefly(agent) : "-",
    ...[calls.allowed, calls.waited, calls.refused].map(String),
    ended ?? "-",
    sandboxed ? clip(command ?? "-", 60) : "(no sandbox)",
  ]);
  const [head = "", ...lines] = columns([
    ["RUN", "STARTED", "AGENT", "ALLOWED", "WAITED", "REFUSED", "ENDED", "COMMAND"],
    ...rows,
  ]);
  return [[styled("dim", head)], ...lines];
}

function stoppedRows(label: string, calls: readonly StoppedCall[]): string[][] {
  const rows = calls.slice(0, CALLS_SHOWN).map(({ call, end }, at) => [at === 0 ? label : "", `${call} (${end})`]);
  return calls.length > CALLS_SHOWN ? [...rows, ["", "and others"]] : rows;
}

/** `more` is the command that lists the run's records. */
export function endOfRunLines(id: string, { calls, waited, refused, hosts }: Activity, more: string): Line[] {
  const title = styled("dim", `trustchain run ${shortRunId(id)}: `);
  if (calls.allowed + calls.waited + calls.refused === 0) return [];
  const counts = [
    `${calls.allowed} ${calls.allowed === 1 ? "call" : "calls"} allowed`,
    ...(calls.waited > 0 ? [`${calls.waited} waited`] : []),
    ...(calls.refused > 0 ? [`${calls.refused} refused`] : []),
  ];
  const otherHosts = hosts.length > HOSTS_SHOWN ? ` and ${hosts.length - HOSTS_SHOWN} more` : "";
  const rows = [
    ...stoppedRows("waited", waited),
    ...stoppedRows("refused", refused),
    ...(hosts.length > 0 ? [["hosts", hosts.slice(0, HOSTS_SHOWN).join(", ") + otherHosts]] : []),
    ["more", more],
  ];
  return [[title, counts.join(", ")], ...columns(rows, "  ")];
}
