/** Answering "always": one narrow entry goes into a set-up's grant file, and the root signs a token that has it. */

import { resolve } from "node:path";
import { caught, Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import type { Caveat } from "../core/caveats/index.js";
import { type AnySigner, generateSeed, signerFromSeed } from "../core/crypto/identity.js";
import type { Json } from "../core/json/value.js";
import { jsonEqual, writeJson } from "../core/json/write.js";
import { delegate, invokeUnder } from "../core/mint/mint.js";
import type { Chain } from "../core/token/chain.js";
import { authenticate, openToken, withEnclosures } from "../core/verify/authenticate.js";
import { decide, meteredLinks } from "../core/verify/decide.js";
import type { GateHandle } from "../gate/handle/handle.js";
import { withAllowed } from "../grants/extend.js";
import { type GrantFile, grantFileFrom, readGrantFile } from "../grants/file.js";
import { entryLines, narrowEntry } from "../grants/narrow.js";
import { type TrustFile, watchTrust } from "../keys/trust-file.js";
import type { WaitingCall } from "../oversight/requests.js";
import { readBytes } from "../system/files.js";
import { remember, saveText } from "./change.js";
import { withSavedParts } from "./grant.js";
import { flagValue, type HookLine } from "./hook-line.js";
import { callsGoTo, keepTrackOf, remembered } from "./issued.js";
import { initCommand, type Project } from "./project.js";
import { projectHeldBy } from "./saved.js";
import { installedHook, readAgentSettings } from "./settings.js";
import { caveatsFrom, isMadeFrom, noteWidening, outdated, tokenAt } from "./token.js";

export interface Always {
  /** YAML, as it will be added. */
  readonly entry: string;
  readonly grantFile: string;
  /** The old token is not revoked, since it gives less, and other waiting calls and helpers' tokens hang on it. */
  apply(root: AnySigner, gate: Pick<GateHandle, "storeToken" | "whySpent">): Promise<void>;
}

interface Widening {
  readonly project: Project;
  readonly line: HookLine | undefined;
  readonly trust: TrustFile | undefined;
  /** The token in the project, which may be newer than the call's. */
  readonly held: Chain;
  /** The grant file as it was found, and as it will be saved. */
  readonly found: Buffer;
  readonly text: string;
  /** With the machine's parts, before and after. */
  readonly before: GrantFile;
  readonly after: GrantFile;
  readonly entry: string;
}

const edited = (project: Project): Refusal =>
  usage(`${project.grantFile} has changes that are not signed`, `read and sign them with: ${initCommand(project)}`);

/** What the verifier says to the call under these caveats and its kernel. Throwaway keys stand in for the real ones. */
function objection({ proof, kernel }: WaitingCall, caveats: Caveat[], now: number): Refusal | undefined {
  const { action, args, audience } = proof.invocation;
  const key = signerFromSeed(generateSeed());
  const chain = openToken(delegate(signerFromSeed(generateSeed()), { to: key.did, caveats, now }));
  const policy = { roots: [chain.root], audience };
  const signed = authenticate(invokeUnder(key, chain, { action, args, audience, now }), policy.roots);
  const facts = { kernel, spending: { nonceSpent: false, usage: new Map() } };
  const decision = decide(withEnclosures(signed, { touches: proof.touches }), {}, policy, facts, now);
  return decision.ok ? undefined : decision.error;
}

function heldIn(project: Project, { root, leaf }: Chain): Chain {
  const held = tokenAt(project.tokenFile);
  if (held instanceof Refusal) throw held;
  if (held.links.length > 1 || held.root !== root || held.leaf.delegate !== leaf.delegate)
    throw usage(`${project.tokenFile} is not from the root of this call`, `run: ${initCommand(project)}`);
  if (meteredLinks(held).length > 0) throw usage("the token counts uses or cost, and a new one would start again");
  return held;
}

async function wideningFor(call: WaitingCall): Promise<Widening> {
  const { chain, invocation, touches } = call.proof;
  if (chain.links.length > 1) throw usage("the call is under a token that the agent passed on");
  const project = projectHeldBy(chain.leaf.delegate);
  if (!project) throw usage("the call is not from an agent that init set up here", "answer from its project's folder");
  const { agent, folder, grantFile } = project;
  const held = heldIn(project, chain);
  const line = installedHook(readAgentSettings(project).value, agent, agent.events.before)?.line;
  const trustPath = flagValue(line, "--trust");
  const trust = trustPath ? await watchTrust(resolve(folder, trustPath))() : undefined;
  const found = readBytes(grantFile);
  const file = await readGrantFile(grantFile);
  const before = await withSavedParts(project, file);
  if (!(await isMadeFrom(held, before, trust))) throw edited(project);

  const added = narrowEntry(before, { action: invocation.action, args: invocation.args, touches });
  const asWritten = new Map([...file.resolved].map(([written, full]) => [full, written]));
  const lines = entryLines({ ...added, where: added.where?.map((rule) => asWritten.get(rule) ?? rule) }, before);
  const text = await withAllowed(file.text, lines);
  const next = await grantFileFrom(text, grantFile);
  const { entries } = file.grant;
  if (!jsonEqual(next.grant.entries as Json, { ...entries, allow: [...(entries.allow ?? []), added] }))
    throw usage(`the entry cannot be added to ${grantFile} without changing others`);
  const after = await withSavedParts(project, next);
  const now = Date.now();
  const stop = objection(call, await caveatsFrom(after, now, trust), now);
  if (stop) throw usage(`an entry would not be enough: ${stop.message}`);
  return { project, line, trust, held, found, text, before, after, entry: lines.join("\n") };
}

async function widen(widening: Widening, root: AnySigner, gate: Parameters<Always["apply"]>[1]): Promise<void> {
  const { project, line, trust, held, found, text, before, after } = widening;
  if (root.did !== held.root) throw new Refusal("not_authorised", "only the token's root can change its grant");
  const spent = await gate.whySpent(held);
  if (spent) throw usage(spent, `run: ${initCommand(project)}`);
  const now = Date.now();
  const token = await delegate(root, { to: held.leaf.delegate, caveats: await caveatsFrom(after, now, trust), now });
  const chain = openToken(token);
  const earlier = [{ chain: held }, ...remembered(project)];
  const givenUp = await outdated(earlier, before, trust);
  const checkUnchanged = (): void => {
    if (!readBytes(project.grantFile).equals(found)) throw edited(project);
  };
  // A signer may wait for a person, and a gate may be slow.
  checkUnchanged();
  await gate.storeToken(chain);
  keepTrackOf(project, [{ chain, to: callsGoTo(line) }]);
  checkUnchanged();
  await saveText(project.grantFile, (found.toString().startsWith("\ufeff") ? "\ufeff" : "") + text);
  await saveText(project.tokenFile, `${writeJson(token)}\n`);
  remember(project, "accepted", text);
  for (const one of earlier) if (!givenUp.includes(one)) noteWidening(one.chain, chain);
}

/** It changes nothing. A refusal says why "always" is not on offer for this call. */
export async function planAlways(call: WaitingCall): Promise<Always | Refusal> {
  const planned = await caught(wideningFor(call));
  if (planned instanceof Refusal) return planned;
  const { project, entry } = planned;
  return {
    entry,
    grantFile: project.grantFile,
    async apply(root, gate) {
      // Another answer may have been signed since, and then the entry goes into that grant.
      const current = await wideningFor(call);
      const isResigned = current.held.leaf.id !== planned.held.leaf.id;
      if (current.entry !== entry || !(isResigned || current.found.equals(planned.found))) throw edited(project);
      await widen(current, root, gate);
    },
  };
}
