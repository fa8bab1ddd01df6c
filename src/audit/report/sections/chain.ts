/** What a listed call opens to: each hop from the root down, with its intent, then any approval and the outcome. */
import { clip } from "../../../core/base/refusal.js";
import { valuesOfType } from "../../../core/caveats/index.js";
import type { Did } from "../../../core/crypto/identity.js";
import type { Link } from "../../../core/token/chain.js";
import { figure, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import type { Approved, Listed } from "../listed.js";
import { message, numberOf, tag, when } from "../parts.js";

/** A key is marked as leaked only in the calls that came after its leak. */
function named(report: Report, did: Did, calledAt: string): Html {
  const hasLeaked = report.headline.incidents.some(({ key, leaked_at: at }) => key === did && at && at <= calledAt);
  return html`<b title="${did}">${nameIn(report, did)}</b>${hasLeaked && html` ${tag("bad", "leaked")}`}`;
}

function hop(report: Report, { issuer, delegate, caveats, issuedAt }: Link, calledAt: string): Html {
  const intent = clip(valuesOfType(caveats, "intent").join(" / "), 200);
  return html`<li>${nameIn(report, issuer)} delegated to ${named(report, delegate, calledAt)}:
    ${intent ? html`<q>${intent}</q>` : html`<span class="dim">no stated intent</span>`} <small>${when(issuedAt)}</small></li>`;
}

const approval = (report: Report, { by, time, reason }: Approved, calledAt: string): Html =>
  html`<li>${named(report, by, calledAt)} approved this call${reason && html`: <q>${reason}</q>`}
    ${time !== null && html`<small>${when(time)}</small>`}</li>`;

export function chainPart(
  report: Report,
  { log, kind, time, chain, approvals, outcome, rule, detail }: Listed,
): Content {
  if (kind !== "action" || !chain) return undefined;
  const isUntrusted = report.roots.length > 0 && !report.roots.includes(chain.root);
  const keys = [chain.root, ...chain.links.map(({ delegate }) => delegate)].map((did) => nameIn(report, did));
  const path = keys.length > 4 ? [keys[0], "…", ...keys.slice(-2)] : keys;
  return html`<details class="chain"><summary>${path.join(" → ")}${approvals.length > 0 && ", approved"}</summary><ol>
    <li>${named(report, chain.root, time)} is the root ${isUntrusted && tag("warn", "untrusted root")}</li>
    ${chain.links.map((link) => hop(report, link, time))}${approvals.map((one) => approval(report, one, time))}
    ${rule && detail && html`<li>The gate said: ${message(report, detail)}</li>`}
    ${outcome && html`<li>The call ended with <code>${outcome.status}</code> <small>record ${numberOf(report, { log, seq: outcome.seq })}, after ${figure(outcome.duration)} ms</small></li>`}</ol></details>`;
}
