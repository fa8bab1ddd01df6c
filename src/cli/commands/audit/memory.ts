/** Where `audit` keeps its state at a checkpoint, for a later `--audited`. */
import { AuditMemory } from "../../../audit/index.js";
import { pathsOf, RECORDER } from "../../../keys/index.js";
import { auditsFolder, homeHas, homeLedger, ifHome } from "../../../system/index.js";
import type { AuditFlags } from "../../flags/audit.js";
import type { Output } from "../../io/output.js";

declare const TRUSTCHAIN_VERSION: string;

/** A gate that runs from this home could write any state there, so such a home keeps none and believes none. */
export function memoryOf({ checkpoint, audited }: AuditFlags, out: Output): AuditMemory | undefined {
  const folder = (checkpoint || audited) && ifHome(auditsFolder);
  if (!folder) return undefined;
  if (!homeHas(homeLedger) && !homeHas(() => pathsOf(RECORDER).secret))
    return new AuditMemory(folder, TRUSTCHAIN_VERSION);
  if (audited) out.note("the audited checkpoint saves little time in a gate's home; audit from a home of your own");
  return undefined;
}
