/** The tokens on record, as a table. */

import type { ListedToken } from "../../audit/index.js";
import { caveatsOf, clip, formatTime, remainingOf, rightsOf, valuesOfType } from "../../core/index.js";
import { columns } from "../io/terminal.js";
import type { Names } from "./names.js";
import { describeRemaining, rightsJson } from "./rights.js";

/** The nearest link's words, since a helper's may say more than its root's. */
const intentOf = ({ chain }: ListedToken): string | undefined => valuesOfType(caveatsOf(chain.links), "intent").at(-1);

export function tokenJson(token: ListedToken, names: Names): object {
  const { chain, standing, cause = null, usage } = token;
  const { id, issuer, delegate } = chain.leaf;
  const who = names.in(chain);
  return {
    token_id: id,
    delegate_did: delegate,
    delegate_name: who.of(delegate) ?? null,
    issuer_did: issuer,
    issuer_name: who.of(issuer) ?? null,
    root_did: chain.root,
    intent: intentOf(token) ?? null,
    standing,
    cause,
    rights: rightsJson(chain),
    remaining: usage ? remainingOf(chain, usage) : null,
  };
}

export function tokenLines(tokens: readonly ListedToken[], names: Names): string[] {
  const rows = tokens.map((token) => {
    const { chain, standing, cause, usage } = token;
    const { actions, expiresAt } = rightsOf(chain);
    const who = names.in(chain);
    const intent = intentOf(token);
    return [
      chain.leaf.id.slice(0, 12),
      who.briefly(chain.leaf.delegate),
      who.briefly(chain.leaf.issuer),
      actions ? clip(actions.map(({ name }) => name).join(", "), 60) : "any",
      expiresAt === undefined ? "never" : formatTime(expiresAt).replace(/\.\d+/, ""),
      usage ? describeRemaining(remainingOf(chain, usage)).join(", ") || "no limit" : "unknown",
      intent ? JSON.stringify(clip(intent, 80)) : "-",
      cause ? `${standing}: ${clip(who.briefly(cause), 160)}` : standing,
    ];
  });
  return columns([["TOKEN", "HOLDER", "ISSUER", "ACTIONS", "EXPIRES", "LEFT", "INTENT", "STATE"], ...rows], "");
}
