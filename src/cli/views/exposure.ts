/** The answer to "this key leaked". */
import { type Exposure, type Reach, ROLES } from "../../audit/index.js";
import { clip, type Did, formatTime, remainingOf } from "../../core/index.js";
import { shellWord } from "../../system/index.js";
import { columns, type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";
import { rightsJson, rightsLines } from "./rights.js";
import { rowLine, tableHead } from "./rows.js";

export interface Subject {
  readonly did: Did;
  readonly since: number | undefined;
  readonly who: Names;
}

const UNKNOWN =
  "Tokens that these logs never saw are unknown: the key may hold others, or have issued them. Revoking the key ends those too, wherever the revocation is known.";
const CALLS_SHOWN = 20;

const POWERS = {
  approver: "approve calls",
  belief: "vouch for arguments",
  mediator: "assess calls, as a mediator that a kernel names",
  recorder: "sign records, as a gate's recorder",
};

function hidden({ result }: Exposure): string[] {
  const isAnyBare = result.logs.some(({ counts }) => counts?.erased || counts?.redacted);
  return isAnyBare ? ["An erased or redacted call no longer shows who assessed it or vouched for it."] : [];
}

const isOpen = ({ standing }: Reach): boolean => !["expired", "revoked", "too-deep"].includes(standing);

/** One for each of the key's roots that has yet to revoke it, since a revocation holds only in its signer's chains. */
function remedies({ roots, revokedBy }: Exposure, { did, since, who }: Subject): string[] {
  const signers = roots.filter((root) => !revokedBy.includes(root)).map((root) => who.short(root));
  const when = since === undefined ? "" : ` --compromised-at ${formatTime(since)}`;
  return (roots.length > 0 ? signers : ["root"]).map(
    (signer) => `trustchain revoke --subject ${did} --key ${shellWord(signer)}${when} --list revoked.jsonl`,
  );
}

export function exposureJson(exposure: Exposure, subject: Subject): object {
  const { activity, calls, tokens } = exposure;
  return {
    key: subject.did,
    activity,
    calls,
    delegated_to: [
      ...new Set(tokens.filter(({ relation }) => relation === "issued").map(({ chain }) => chain.leaf.delegate)),
    ],
    tokens: tokens.map(({ chain, relation, standing, usage }) => ({
      token_id: chain.leaf.id,
      issuer_did: chain.leaf.issuer,
      delegate_did: chain.leaf.delegate,
      root_did: chain.root,
      relation,
      standing,
      rights: rightsJson(chain),
      remaining: usage ? remainingOf(chain, usage) : null,
    })),
    named: exposure.named.map(({ role, chain }) => ({ role, token_id: chain?.leaf.id ?? null })),
    revoke: remedies(exposure, subject),
    not_checked: [UNKNOWN, ...hidden(exposure)],
  };
}

export function exposureLines(exposure: Exposure, subject: Subject): Line[] {
  const { activity, calls, tokens, result } = exposure;
  const { did, since, who } = subject;
  const section = (title: string, lines: readonly Line[], otherwise: string): Line[] => [
    "",
    [styled("bold", title)],
    ...(lines.length > 0 ? lines : [`  ${otherwise}`]),
  ];
  const done = (whose: "own" | "below" | "others"): string[] =>
    columns(
      activity
        .filter(({ agent, role }) => whose === (role ? "others" : agent === did ? "own" : "below"))
        .map(({ agent, action, verdict, count, first, last, role }) => [
          who.short(agent),
          clip(action, 60),
          `${count} ${verdict}`,
          count > 1 ? `${first} to ${last}` : first,
          ...(role ? [`${ROLES[role]} by it`] : []),
        ]),
      "  ",
    );
  const link = ({ chain: { leaf } }: Reach): string => `${who.short(leaf.issuer)} → ${who.short(leaf.delegate)}`;
  const id = ({ chain }: Reach): string => `token ${chain.leaf.id.slice(0, 12)}`;
  const below = tokens.filter(({ relation }) => relation !== "holds");
  const open = tokens
    .filter(isOpen)
    .flatMap((reach) => [
      `  ${link(reach)}, ${id(reach)}, ${reach.standing}`,
      ...rightsLines(reach.chain, reach.usage && remainingOf(reach.chain, reach.usage)).map((line) => `  ${line}`),
    ]);
  const powers = exposure.named.map(
    ({ role, chain }) => `  ${POWERS[role]}${chain ? ` under token ${chain.leaf.id.slice(0, 12)}` : ""}`,
  );
  const noCalls = result.logs.some(({ pruned }) => pruned) ? "no calls since the prune" : "no calls";
  const latest = calls.slice(-CALLS_SHOWN).map((row) => rowLine(row, who, result.logs.length > 1));
  return [
    `Exposure of ${who.full(did)}${since === undefined ? "" : `, since ${formatTime(since)}`}`,
    ...section("What it did", done("own"), noCalls),
    ...section(
      "Whom it delegated to",
      columns(
        below.map((reach) => [link(reach), id(reach), reach.standing]),
        "  ",
      ),
      "nobody",
    ),
    ...section("What they did", done("below"), noCalls),
    ...(activity.some(({ role }) => role) ? section("What went ahead on its word", done("others"), "") : []),
    ...(latest.length > 0 ? section(`The last ${latest.length} call(s)`, [tableHead(who), ...latest], "") : []),
    ...section("What it and they can still do", [...open, ...powers], "nothing, under the tokens on record"),
    ...section(
      "To end it",
      remedies(exposure, subject).map((command) => `  ${command}`),
      "it is revoked already: see that every verifier has the revocation",
    ),
    ...(tokens.some(({ chain }) => chain.root === did)
      ? ["  It is a root itself: take it out of every verifier's --root too."]
      : []),
    "",
    ...[UNKNOWN, ...hidden(exposure)].map((text) => [styled("yellow", text)]),
  ];
}
