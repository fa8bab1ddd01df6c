/** Where a key has a say in calls that are not its own. */

import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { readKernel } from "../../core/kernel/policy.js";
import type { Chain } from "../../core/token/chain.js";
import { approversOf, sourcesOf } from "../../core/token/named.js";
import { FACT, type Frozen } from "../../ledger/facts/keys.js";
import type { Audit, AuditResult } from "../check/audit.js";
import type { Role } from "../check/reliance.js";

export interface Named {
  readonly role: Role;
  /** The token that names the key. A mediator is named by a kernel, and a recorder by nothing. */
  readonly chain?: Chain;
}

/** After the run. */
export function namingsOf({ scratch }: Audit, { logs }: AuditResult, key: Did): Named[] {
  const found: Named[] = [];
  const tokens = "SELECT id, log, seq FROM tokens WHERE instr(text, ?) ORDER BY log, seq";
  for (const { id, log, seq } of scratch.each<{ id: string; log: number; seq: number }>(tokens, key)) {
    if (seq > (logs[log]?.verified ?? 0)) continue;
    const chain = scratch.chain(id) as Chain;
    if (approversOf(chain).includes(key)) found.push({ role: "approver", chain });
    if (sourcesOf(chain).includes(key)) found.push({ role: "belief", chain });
  }
  const freezes = scratch.each<{ value: string }>("SELECT value FROM facts WHERE key GLOB ?", FACT.kernel("*"));
  const kernels = [...freezes].map(({ value }) => readKernel(parseJson((JSON.parse(value) as Frozen).policy)));
  if (kernels.some(({ mediation }) => mediation?.mediators.includes(key))) found.push({ role: "mediator" });
  if (logs.some(({ recorders }) => recorders.includes(key))) found.push({ role: "recorder" });
  return found;
}
