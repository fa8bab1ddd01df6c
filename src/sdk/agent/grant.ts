/** A grant file's fields, as a program writes them. The same reader takes both, so they mean the same. */

import { Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { toJson } from "../../core/json/input.js";
import { writeJson } from "../../core/json/write.js";
import type { Grant } from "../../core/mint/grant.js";
import { type GrantFile, grantFrom, parseGrantFile, readGrantFile } from "../../grants/file.js";
import type { Identity, KeyReference } from "../../keys/find.js";

type Some = string | readonly string[];

interface Entry {
  readonly actions: Some;
  readonly where?: Some;
}

interface Offer extends Entry {
  readonly class?: "read" | "reversible" | "write";
}

export interface GrantFields {
  readonly version?: 1;
  readonly allow?: readonly Offer[];
  readonly ask?: readonly (Offer & { readonly approvers?: Some; readonly threshold?: number })[];
  readonly deny?: readonly Entry[];
  readonly intent?: string;
  readonly ttl?: string;
  readonly expires?: string;
  readonly not_before?: string;
  readonly depth?: number;
  readonly audience?: Some;
  readonly max_cost?: number;
  readonly max_uses?: number;
  readonly budget?: number;
  readonly resource?: Some;
  readonly where?: Some;
  readonly only_args?: Some;
  readonly any_resource?: boolean;
  readonly context?: Some | Readonly<Record<string, string>>;
  readonly custom?: Some | Readonly<Record<string, string | number | boolean>>;
  readonly require_approval?: Some;
  readonly approvers?: Some;
  readonly threshold?: number;
  readonly decay?: string | readonly Some[];
  readonly decay_approvers?: Some;
  readonly decay_threshold?: number;
  readonly no_decay?: boolean;
}

export interface HelperGrant extends GrantFields {
  /** What audits call the helper. */
  readonly name?: string;
}

export type FindKey = (key: KeyReference) => Promise<Identity>;

function fileOf(fields: GrantFields): Promise<GrantFile> {
  return parseGrantFile(writeJson(toJson({ version: 1, ...fields }))).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, error.message.replace(", line 1:", ":"), error.details);
  });
}

/** Text is the name of a grant file. */
export async function grantOf(given: HelperGrant | string, now: number, find: FindKey): Promise<Grant> {
  if (typeof given === "string") return grantFrom(await readGrantFile(given), now, find);
  if (typeof given !== "object" || given === null) throw usage("give a grant: its fields, or the name of its file");
  const { name, ...fields } = given;
  return { ...(await grantFrom(await fileOf(fields), now, find)), name };
}
