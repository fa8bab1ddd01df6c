/** Telling a token's holder that it is near its end or past it, and how to renew it. */

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, type Chain, nearEnd, Refusal, rightsOf } from "../../core/index.js";
import { createFile, isInline, shellWord, toldFolder } from "../../system/index.js";
import { withHint } from "../io/hints.js";
import { warn } from "../io/output.js";
import { type GatePlace, gateWords } from "./answer-command.js";

export interface Renewing extends GatePlace {
  /** Where the token came from. */
  readonly token?: string;
}

/** A command that can be pasted, where the token's file and its gate are known. */
export function renewalHint({ token, ...place }: Renewing, { links }: Pick<Chain, "links">): string {
  if (links.length > 1) return "ask its issuer for a new token";
  if (!place.gate || !token || token === "-" || isInline(token))
    return "its root can sign a new token with trustchain delegate, or its holder can ask a served gate with trustchain request";
  const words = ["trustchain", "request", "--token", resolve(token), "--wait", ...gateWords(place)];
  return `to renew it, run: ${words.map(shellWord).join(" ")}`;
}

export function withRenewalHint(refusal: Refusal, place: Renewing, chain: Pick<Chain, "links">): Refusal {
  return refusal.details.topic === "token_expired" ? withHint(refusal, renewalHint(place, chain)) : refusal;
}

/** The home remembers each warning until its token has ended. If it cannot, the warning is given. */
function isFirst({ leaf }: Chain, end: number): boolean {
  try {
    const folder = toldFolder();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!createFile(join(folder, `${end}-${leaf.id}`), "", 0o600)) return false;
    for (const name of readdirSync(folder))
      if (Number.parseInt(name, 10) < Date.now()) rmSync(join(folder, name), { force: true });
    return true;
  } catch {
    return true;
  }
}

export function warnNearEnd(chain: Chain, hint: string, tell: (message: string) => void = warn): void {
  const message = nearEnd(chain, Date.now());
  if (message && isFirst(chain, rightsOf(chain).expiresAt as number)) tell(`${message}; ${hint}`);
}

/** For a command that stays: it looks at once, and then every few seconds, for as long as the process lives. */
export function watchNearEnd(
  token: () => Chain,
  hintFor: (chain: Chain) => string,
  tell: (message: string) => void,
): void {
  let told: string | undefined;
  const look = (): void => {
    const chain = attempt(token);
    if (chain instanceof Refusal || chain.leaf.id === told || !nearEnd(chain, Date.now())) return;
    told = chain.leaf.id;
    warnNearEnd(chain, hintFor(chain), tell);
  };
  look();
  setInterval(look, 5000).unref();
}
