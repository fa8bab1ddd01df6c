/** Shows the delegation graph, the details of each link, and the agents that made the most calls. */

import { clip } from "../../../core/base/refusal.js";
import { valuesOfType } from "../../../core/caveats/index.js";
import type { Did } from "../../../core/crypto/identity.js";
import type { Chain } from "../../../core/token/chain.js";
import { rightsOf } from "../../../core/token/rights.js";
import { type Card, diagram } from "../diagram.js";
import { type Calls, type GraphLink, LINKS_DRAWN } from "../graph.js";
import { type Content, type Html, html } from "../html.js";
import { figure, leftOut, message, type Section, shortName, table, tag, type View, when, whoInFull } from "../parts.js";

const intentOf = ({ leaf }: Chain): string => clip(valuesOfType(leaf.caveats, "intent").join(" / "), 1000);

function actionsOf(chain: Chain): string {
  const names = rightsOf(chain).actions?.map(({ name }) => name);
  return names ? clip(names.join(", "), 300) || "no action" : "any action";
}

const inOrder = (links: readonly GraphLink[]): GraphLink[] =>
  links.toSorted(({ chain: { leaf: a } }, { chain: { leaf: b } }) => a.number - b.number || a.issuedAt - b.issuedAt);

const callsOf = ({ allowed, stopped }: Calls): string =>
  allowed + stopped === 0 ? "no calls" : `${figure(allowed)} allowed${stopped ? `, ${figure(stopped)} stopped` : ""}`;

const isUntrusted = ({ roots }: View, root: Did): boolean => roots.length > 0 && !roots.includes(root);

function nameLines(view: View, did: Did, mark: Content): Html {
  return html`<p>${mark}<b>${view.nameOf(did) ?? `key ${did.slice(10, 18)}`}</b></p><p><code title="${did}">${did}</code></p>`;
}

function rootCard(view: View, root: Did): Card {
  const [tone, standing] = isUntrusted(view, root)
    ? (["warn", "Not a root that this audit trusts"] as const)
    : (["origin", view.roots.length > 0 ? "Trusted root" : "Root; the audit named none to trust"] as const);
  return { id: root, from: [], tone, body: [nameLines(view, root, undefined), html`<p>${standing}</p>`] };
}

function linkCard(view: View, link: GraphLink): Card {
  const { chain, revoked } = link;
  const intent = clip(intentOf(chain), 80);
  const mark = revoked ? tag("bad", "revoked") : undefined;
  return {
    id: chain.leaf.id,
    from: [chain.links.at(-2)?.id ?? chain.root],
    tone: revoked ? "bad" : isUntrusted(view, chain.root) ? "warn" : "plain",
    body: html`${nameLines(view, chain.leaf.delegate, mark)}
      <p>${intent ? html`<q>${intent}</q>` : html`<bdi>${clip(actionsOf(chain), 80)}</bdi>`}</p>
      <p class="dim"><a href="#link-${chain.leaf.id}">${chain.leaf.id.slice(0, 8)}</a> · ${callsOf(link)}</p>`,
  };
}

function termsOf(view: View, { chain, revoked }: GraphLink): Html {
  const [{ limits, expiresAt }, intent] = [rightsOf(chain), intentOf(chain)];
  const until = expiresAt === undefined ? "no expiry" : `until ${when(expiresAt)} UTC`;
  return html`${intent && html`<div><q>${intent}</q></div>`}<bdi>${actionsOf(chain)}</bdi>
    <small><bdi>${clip([until, ...limits].join("; "), 600)}</bdi></small>
    ${revoked && html`<div>${tag("bad", "revoked")} ${message(view, revoked)}</div>`}
    ${isUntrusted(view, chain.root) && html`<div>${tag("warn", "untrusted root")}</div>`}`;
}

function linkTable(view: View): Html {
  return table<GraphLink>(
    [
      {
        head: "Link",
        width: "slim",
        cell: ({ chain: { leaf } }) => html`<code title="${leaf.id}">${leaf.id.slice(0, 8)}</code>`,
      },
      { head: "From", width: "mid", cell: ({ chain }) => shortName(view, chain.leaf.issuer) },
      { head: "To", width: "wide", cell: ({ chain }) => whoInFull(view, chain.leaf.delegate) },
      { head: "Terms", cell: (link) => termsOf(view, link) },
    ],
    inOrder(view.graph.links),
    ({ chain }) => html`id="link-${chain.leaf.id}"`,
  );
}

function agentTable(view: View): Content {
  const { items, total } = view.agents;
  if (total === 0) return undefined;
  const rows = table<(typeof items)[number]>(
    [
      { head: "Agent", cell: ({ agent }) => whoInFull(view, agent) },
      { head: "Allowed", width: "mid", cell: ({ allowed }) => figure(allowed) },
      { head: "Stopped", width: "mid", cell: ({ stopped }) => figure(stopped) },
    ],
    items,
  );
  return html`<details><summary>Calls by agent</summary>${rows}
    ${leftOut(items.length, total, "agents", "These made the most calls.")}</details>`;
}

export function delegationSection(view: View): Section {
  const { links, total } = view.graph;
  const drawn = inOrder(links.slice(0, LINKS_DRAWN));
  const roots = [...new Set(drawn.map(({ chain }) => chain.root))];
  const cards = [...roots.map((root) => rootCard(view, root)), ...drawn.map((link) => linkCard(view, link))];
  const chosen = "The revoked, the most refused and the most used are drawn, and the list below goes further.";
  const rest = html`<code>trustchain audit exposure KEY</code> lists every link below a key.`;
  const graph = html`<p class="dim">Each arrow is a signed link. Its card gives the holder, the issuer's stated intent or
    else the actions, and the calls made under it. An intent is the issuer's own words, and restricts nothing.</p>
    ${leftOut(drawn.length, total, "links", chosen)}${diagram("delegation", "Who delegated to whom", cards)}
    <details ${links.length <= 8 && html`open`}><summary>The terms of each link</summary>${linkTable(view)}
    ${leftOut(links.length, total, "links", rest)}</details>`;
  const body = [total > 0 ? graph : html`<p class="dim">No verified record holds a token.</p>`, agentTable(view)];
  return { id: "delegation", title: "Delegation", body };
}
