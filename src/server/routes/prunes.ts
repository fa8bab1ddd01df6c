/** The route by which a root prunes the ledger: it sends its snapshot, has the cut made, and waits for the sweep. */

import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { anyObject, whole } from "../../core/json/shape.js";
import { PRUNE, type Prune } from "../../core/statements/retention.js";
import { PROTOCOL } from "../../gate/remote/protocol.js";
import { pruneOf } from "../../ledger/pruned.js";
import { type Pruner, prunerOf } from "../../oversight/cut.js";
import type { Context } from "../context.js";
import { type Route, routeFor } from "../route.js";

const ROOTS = { roles: ["root"], rule: "only a root may prune" } as const;

const sweeps = new WeakMap<Context, { readonly id: string; readonly job: Promise<number> }>();

/** A sweep may outlast a request, so it goes on by itself, and the root asks again. */
async function sweepFor(context: Context, pruner: Pruner, prune: Prune): Promise<number | undefined> {
  if ((await pruneOf(context.options.ledger))?.id !== prune.id) throw usage("that is not the ledger's latest prune");
  const running = sweeps.get(context);
  const job = running?.id === prune.id ? running.job : pruner.sweep(prune);
  sweeps.set(context, { id: prune.id, job });
  job.catch(() => sweeps.delete(context));
  return Promise.race([job, sleep(PROTOCOL.timeout / 2, undefined, { ref: false })]);
}

export const PRUNE_ROUTES: Readonly<Record<string, Route>> = {
  "/v1/prunes": routeFor(
    ROOTS,
    {
      statement: v.optional(anyObject),
      before: v.optional(v.strictObject({ pruned: whole, size: whole })),
      from: v.optional(whole),
      parts: v.optional(v.array(v.pipe(v.string(), v.base64()))),
    },
    async ({ statement, before, from = 0, parts }, context) => {
      const pruner = prunerOf(await context.access());
      if (!statement) return pruner.check().then(() => ({}));
      const prune = PRUNE.open(statement);
      if (!before) return { waiting: await sweepFor(context, pruner, prune) };
      if (!(await context.hasRole(prune.signer, ROOTS.roles)))
        throw new Refusal("not_authorised", `${ROOTS.rule}, and this gate does not count ${prune.signer} as one`);
      if (!parts) return { record: await pruner.cut(prune, before) };
      await pruner.store(prune, before, from, parts);
      return {};
    },
  ),
};
