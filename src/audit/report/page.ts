/**
 * Writes the report as one page. Its Content-Security-Policy stops the browser from fetching anything, and from using
 * any style or script but the page's own.
 */
import { hash } from "node:crypto";
import type { Report } from "./gather.js";
import { Html, html } from "./html.js";
import { type Section, when } from "./parts.js";
import { SCRIPT } from "./script.js";
import { checksSection } from "./sections/checks.js";
import { delegationSection } from "./sections/delegation.js";
import { findingsSection } from "./sections/findings.js";
import { leadSection, titleOf } from "./sections/lead.js";
import { recordsSection } from "./sections/records.js";
import { timelineSection } from "./sections/timeline.js";
import { traceSection } from "./sections/trace.js";
import { STYLE } from "./style.js";

const pinned = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

function sectionsOf(report: Report): Section[] {
  const trace = report.trace ? [traceSection(report, report.trace)] : [];
  if ((report.part ?? report.result).records === 0) return [...trace, checksSection(report)];
  return [
    timelineSection(report),
    delegationSection(report),
    ...trace,
    findingsSection(report),
    checksSection(report),
    recordsSection(report),
  ];
}

export function pageOf(report: Report): string {
  const policy = `default-src 'none'; style-src ${pinned(STYLE)}; script-src ${pinned(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const sections = sectionsOf(report);
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Custody audit: ${titleOf(report)}</title>
    <style>${new Html(STYLE)}</style></head><body>
    <header class="masthead"><b>Custody audit</b><small>Made by trustchain on ${when(report.now)} UTC</small></header>
    <main>${leadSection(report)}
    <nav>${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
    ${sections.map(({ id, title, body }) => html`<section id="${id}"><h2>${title}</h2>${body}</section>`)}</main>
    <footer>This page is a summary and is not signed. The evidence is the log: check it with
    <code>trustchain audit verify</code>. Names are those of the keys on the machine that made this page. After a slash comes
    the name that a key gave its helper.</footer>
    <script>${new Html(SCRIPT)}</script></body></html>
    `.markup;
}
