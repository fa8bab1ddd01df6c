/** What anyone may fetch with a plain GET. */

import { escapeControls } from "../../core/base/text.js";
import { writeJson } from "../../core/json/write.js";
import { FACT } from "../../ledger/facts/keys.js";
import { checkAccess } from "../../oversight/recording.js";
import type { Context } from "../context.js";
import type { Metrics } from "../metrics.js";

export interface Page {
  readonly type: string;
  text(context: Context, metrics: Metrics): Promise<string>;
}

export const REVOCATIONS_PATH = "/v1/revocations";

export const PAGES: Readonly<Record<string, Page>> = {
  /** The ledger's revocations, and the gate's lists with their seals, as one list. */
  [REVOCATIONS_PATH]: {
    type: "application/jsonl",
    async text({ options: { ledger, lists } }) {
      const recorded = [...(await ledger.factsUnder(FACT.revoked(""))).values()].flatMap((text): string[] =>
        JSON.parse(text),
      );
      const listed = (lists?.() ?? []).flatMap(({ revocations, seals }) => [...revocations, ...seals]);
      const lines = new Set([...listed.map(({ wire }) => writeJson(wire)), ...recorded]);
      return [...lines].map((line) => `${escapeControls(line)}\n`).join("");
    },
  },

  "/healthz": {
    type: "text/plain; charset=utf-8",
    async text(context) {
      context.options.lists?.();
      await checkAccess(await context.access());
      return "ok\n";
    },
  },

  "/metrics": { type: "text/plain; version=0.0.4; charset=utf-8", text: async (_context, metrics) => metrics.text() },
};
