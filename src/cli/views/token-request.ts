/** A request for a token, as a difference from the last one that its key had. */

import { caveatLines, caveatsWanted, type Did, formatTime } from "../../core/index.js";
import { diffGrants, type GrantDiff } from "../../grants/index.js";
import type { WaitingRequest } from "../../oversight/index.js";
import { type Line, styled } from "../io/terminal.js";
import { differenceLines } from "./difference.js";
import type { Names } from "./names.js";

/** Both count as signed at one moment, so that a plain renewal shows no change. */
function differenceOf({ request, last }: WaitingRequest): GrantDiff | undefined {
  const then = last?.chain.leaf.issuedAt as number;
  return last && diffGrants(last.chain, caveatsWanted(request.payload, then), then);
}

/** A gate could show a token from any root as the last one, so only one from these roots is compared with. */
export function underRoots(waiting: WaitingRequest, roots: readonly Did[]): WaitingRequest {
  return waiting.last && roots.includes(waiting.last.chain.root) ? waiting : { ...waiting, last: undefined };
}

export function wantedLines({ request }: WaitingRequest, who: Names): string[] {
  const caveats = caveatsWanted(request.payload, Date.now());
  const unlimited = caveats.some(({ type }) => type === "max_depth") ? [] : ["may be passed on without limit"];
  return [...caveats.flatMap(caveatLines), ...unlimited].map((line) => `  ${who.within(line)}`);
}

export function tokenRequestLines(waiting: WaitingRequest, who: Names): Line[] {
  const { request, record, last } = waiting;
  const title: Line = [styled("bold", `${who.full(request.signer)} asks for a token (record ${record})`)];
  const difference = differenceOf(waiting);
  if (!last || !difference)
    return [title, "It has had none from a root that you trust. It asks for:", ...wantedLines(waiting, who)];
  const { id, issuedAt, issuer } = last.chain.leaf;
  const changes = differenceLines(difference, who);
  return [
    title,
    `Its last token is ${id.slice(0, 12)}, which ${who.short(issuer)} signed at ${formatTime(issuedAt)}.`,
    ...(last.isRevoked ? [[styled("red", "That token was REVOKED.")]] : []),
    ...(changes.length > 0 ? changes : ["It asks for the same rights again, for as long."]),
  ];
}

export function tokenRequestJson(waiting: WaitingRequest): object {
  const { request, record, last } = waiting;
  return {
    kind: "token",
    record,
    delegate_did: request.signer,
    caveats: caveatsWanted(request.payload, Date.now()),
    last_token: last ? { token_id: last.chain.leaf.id, revoked: last.isRevoked } : null,
    difference: differenceOf(waiting) ?? null,
  };
}
