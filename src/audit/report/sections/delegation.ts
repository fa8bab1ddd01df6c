/** Shows the delegation graph, the details of each link, and the agents that made the most calls. */

import { clip } from "../../../core/base/refusal.js";
import { valuesOfType } from "../../../core/caveats/index.js";
import type { Did } from "../../../core/crypto/identity.js";
import type { Chain } from "../../../core/token/chain.js";
import { rightsOf } from "../../../core/token/rights.js";
import { figure, nameIn } from "../../queries/incident/incident.js";
import { type Card, diagram } from "../diagram.js";
import type { Report } from "../gather.js";
import { type Calls, type GraphLink, LINKS_DRAWN } from "../graph.js";
import { type Content, type Html, html } from "../html.js";
import { leftOut, message, type Section, table, tag, when, whoInFull } from "../parts.js";

const intentOf = ({ leaf }: Chain): string => clip(valuesOfType(leaf.caveats, "intent").join(" / "), 1000);

function actionsOf(chain: Chain): string {
  const names = rightsOf(chain).actions?.map(({ name }) => name);
  return names ? clip(names.join(", "), 300) || "no action" : "any action";
}

const inOrder = (links: readonly GraphLink[]): GraphLink[] =>
  links.toSorted(({ chain: { leaf: a } }, { chain: { leaf: b } }) => a.number - b.number || a.issuedAt - b.issuedAt);

const callsOf = ({ allowed, stopped }: Calls): string =>
  allowed + stopped === 0 ? "no calls" : `${figure(allowed)} allowed${stopped ? `, ${figure(stopped)} stopped` : ""}`;

const isUntrusted = ({ roots }: Report, root: Did): boolean => roots.length > 0 && !roots.includes(root);

function nameLines(report: Report, did: Did, mark: Content): Html {
  return html`<p>${mark}<b>${report.nameOf(did) ?? `key ${did.slice(10, 18)}`}</b></p><p><code title="${did}">${did}</code></p>`;
}

function rootCard(report: Report, root: Did): Card {
  const [tone, standing] = isUntrusted(report, root)
    ? (["warn", "Not a root that this audit trusts"] as const)
    : (["origin", report.roots.length > 0 ? "Trusted root" : "Root; the audit named none to trust"] as const);
  return { id: root, from: [], tone, body: [nameLines(report, root, undefined), html`<p>${standing}</p>`] };
}

function linkCard(report: Report, link: GraphLink): Card {
  const { chain, revoked } = link;
  const intent = clip(intentOf(chain), 80);
  const mark = revoked ? tag("bad", "revoked") : undefined;
  return {
    id: chain.leaf.id,
    from: [chain.links.at(-2)?.id ?? chain.root],
    tone: revoked ? "bad" : isUntrusted(report, chain.root) ? "warn" : "plain",
    body: html`${nameLines(report, chain.leaf.delegate, mark)}
      <p>${intent ? html`<q>${intent}</q>` : html`<bdi>${clip(actionsOf(chain), 80)}</bdi>`}</p>
      <p class="dim"><a href="#link-${chain.leaf.id}">${chain.leaf.id.slice(0, 8)}</a> · ${callsOf(link)}</p>`,
  };
}

function termsOf(report: Report, { chain, revoked }: GraphLink): Html {
  const { limits, expiresAt } = rightsOf(chain);
  const intent = intentOf(chain);
  const until = expiresAt === undefined ? "no expiry" : `until ${when(expiresAt)} UTC`;
  return html`${intent && html`<div><q>${intent}</q></div>`}<bdi>${actionsOf(chain)}</bdi>
    <small><bdi>${clip([until, ...limits].join("; "), 600)}</bdi></small>
    ${revoked && html`<div>${tag("bad", "revoked")} ${message(report, revoked)}</div>`}
    ${isUntrusted(report, chain.root) && html`<div>${tag("warn", "untrusted root")}</div>`}`;
}

function linkTable(report: Report): Html {
  return table<GraphLink>(
    [
      {
        head: "Link",
        width: "slim",
        cell: ({ chain: { leaf } }) => html`<code title="${leaf.id}">${leaf.id.slice(0, 8)}</code>`,
      },
      { head: "From", width: "mid", cell: ({ chain }) => nameIn(report, chain.leaf.issuer) },
      { head: "To", width: "wide", cell: ({ chain }) => whoInFull(report, chain.leaf.delegate) },
      { head: "Terms", cell: (link) => termsOf(report, link) },
    ],
    inOrder(report.graph.links),
    ({ chain }) => html`id="link-${chain.leaf.id}"`,
  );
}

function agentTable(report: Report): Content {
  const { items, total } = report.agents;
  if (total === 0) return undefined;
  const rows = table<(typeof items)[number]>(
    [
      { head: "Agent", cell: ({ agent }) => whoInFull(report, agent) },
      { head: "Allowed", width: "mid", cell: ({ allowed }) => figure(allowed) },
      { head: "Stopped", width: "mid", cell: ({ stopped }) => figure(stopped) },
    ],
    items,
  );
  return html`<details><summary>Calls by agent</summary>${rows}
    ${leftOut(items.length, total, "agents", "These made the most calls.")}</details>`;
}

export function delegationSection(report: Report): Section {
  const { links, total } = report.graph;
  const drawn = inOrder(links.slice(0, LINKS_DRAWN));
  const roots = [...new Set(drawn.map(({ chain }) => chain.root))];
  const cards = [...roots.map((root) => rootCard(report, root)), ...drawn.map((link) => linkCard(report, link))];
  const chosen = "The revoked, the most refused and the most used are drawn, and the list below goes further.";
  const rest = html`<code>trustchain audit exposure KEY</code> lists every link below a key.`;
  const graph = html`<p class="dim">Each card after a root is a signed link. It gives the holder, the issuer's stated intent or
    else the actions, and the calls made under it. An intent is the issuer's own words, and restricts nothing.</p>
    ${leftOut(drawn.length, total, "links", chosen)}${diagram("delegation", "Who delegated to whom", cards)}
    <details ${links.length <= 8 && html`open`}><summary>The terms of each link</summary>${linkTable(report)}
    ${leftOut(links.length, total, "links", rest)}</details>`;
  const body = [total > 0 ? graph : html`<p class="dim">No verified record holds a token.</p>`, agentTable(report)];
  return { id: "delegation", title: "Delegation", body };
}
