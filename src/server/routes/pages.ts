/** What anyone may fetch with a plain GET. */

import { escapeControls } from "../../core/base/text.js";
import { generateSeed, signerFromSeed } from "../../core/crypto/identity.js";
import type { Statement } from "../../core/crypto/statement.js";
import { parseJson } from "../../core/json/parse.js";
import { writeJson } from "../../core/json/write.js";
import { sealList } from "../../core/statements/revocation-list.js";
import { FACT } from "../../ledger/facts/keys.js";
import { checkAccess } from "../../oversight/recording.js";
import type { Context } from "../context.js";
import type { Metrics } from "../metrics.js";

export interface Page {
  readonly type: string;
  text(context: Context, metrics: Metrics): Promise<string>;
}

export const REVOCATIONS_PATH = "/v1/revocations";

/** It leaves out the reason that is beside a statement. */
const publicLine = ({ statement, public_key }: Statement): string =>
  `${escapeControls(writeJson({ statement, public_key }))}\n`;

let emptyLine: string | undefined;

/** A seal of nothing tells an empty list from a failed download. Its key is thrown away, so it is never a root's seal. */
function emptyList(): string {
  const nothing = { name: "", revocations: [], seals: [] };
  emptyLine ??= publicLine(sealList(signerFromSeed(generateSeed()), nothing, { now: 0, expiresAt: 0 }).wire);
  return emptyLine;
}

export const PAGES: Readonly<Record<string, Page>> = {
  /** The ledger's revocations, and the gate's lists with their seals, as one list. */
  [REVOCATIONS_PATH]: {
    type: "application/jsonl",
    async text({ options: { ledger, lists }, probe }) {
      await probe.checkPresent();
      const recorded = [...(await ledger.factsUnder(FACT.revoked(""))).values()]
        .flatMap((text): string[] => JSON.parse(text))
        .map((text) => parseJson(text) as Statement);
      const listed = (lists?.() ?? []).flatMap(({ revocations, seals }) => [...revocations, ...seals]);
      const statements = [...listed.map(({ wire }) => wire), ...recorded];
      return [...new Set(statements.map(publicLine))].join("") || emptyList();
    },
  },

  "/healthz": {
    type: "text/plain; charset=utf-8",
    async text(context) {
      context.options.lists?.();
      await checkAccess(await context.access());
      await context.probe.checkWritable();
      return "ok\n";
    },
  },

  "/metrics": { type: "text/plain; version=0.0.4; charset=utf-8", text: async (_context, metrics) => metrics.text() },
};
