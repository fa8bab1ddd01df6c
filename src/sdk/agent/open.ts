/** Opening an agent: from its own options, or from what `spawn` or `run` handed down. */

import { resolve } from "node:path";
import { within } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import type { Document } from "../../core/json/input.js";
import type { Chain } from "../../core/token/chain.js";
import { notHolder, openToken } from "../../core/verify/authenticate.js";
import type { GateHandle } from "../../gate/handle/handle.js";
import { type Holder, holderAt, type Station } from "../../gate/handle/holder.js";
import { holderInRun } from "../../guards/sandbox/inside/client.js";
import { loadIdentity } from "../../keys/find.js";
import { narrowerOf } from "../../oversight/lend.js";
import { isInline, nameOf } from "../../system/files.js";
import { pathInVariable, userPath } from "../../system/user-path.js";
import { watched } from "../../system/watched.js";
import { Agent, type Household } from "./agent.js";
import { Knowledge } from "./knowledge.js";
import { type AgentOptions, checkAgentOptions, millisecondsOf, warnOf } from "./options.js";
import { AgentSettings } from "./settings.js";

function tokenFrom(token: Document): () => Chain {
  if (typeof token === "string" && !isInline(token) && !token.trimStart().startsWith("{"))
    return watched(resolve(userPath(token)), (text) => within(nameOf(token), () => openToken(text)));
  const chain = openToken(token);
  return () => chain;
}

function heldToken({ token }: AgentOptions): { readonly chain: () => Chain; readonly isHanded: boolean } {
  const path = pathInVariable("TRUSTCHAIN_TOKEN");
  const [named, handed] = [token === undefined ? undefined : tokenFrom(token), path ? tokenFrom(path) : undefined];
  const narrower = named && handed ? narrowerOf(named(), handed()) : (named ?? handed)?.();
  if (named && narrower === named()) return { chain: named, isHanded: false };
  if (handed && narrower) return { chain: handed, isHanded: true };
  throw named
    ? usage("this process was given a token in TRUSTCHAIN_TOKEN, which does not descend from the agent's")
    : usage("the agent needs a token", "give token, or start this program with trustchain spawn or trustchain run");
}

/** Closes the gate once it is released and no work is using it. */
export function householdOn(parts: Pick<Household, "find" | "warn">, close: () => Promise<void>): Household {
  let [users, isReleased, isClosed] = [0, false, false];
  const closeIfIdle = async (): Promise<void> => {
    if (!isReleased || users > 0 || isClosed) return;
    isClosed = true;
    await close();
  };
  return {
    ...parts,
    async using(work) {
      users++;
      try {
        return await work();
      } finally {
        users--;
        await closeIfIdle();
      }
    },
    release() {
      isReleased = true;
      return closeIfIdle();
    },
  };
}

export function knowledgeOf(options: AgentOptions): Knowledge {
  const knowledge = new Knowledge(warnOf(options));
  for (const belief of options.beliefs ?? []) knowledge.hold(belief);
  return knowledge;
}

export function stationAt(gate: GateHandle, audience: string | undefined, options: AgentOptions): Station {
  return { gate, clerk: gate, audience, wait: millisecondsOf(options.wait) ?? 0, warn: warnOf(options) };
}

/** The run has the key and the gate. It waits for a human as long as it was told to, unless the agent says otherwise. */
function inRun(folder: string, chain: () => Chain, options: AgentOptions): Holder {
  const named = (["audience", "revocations"] as const).find((name) => options[name] !== undefined);
  if (named)
    throw usage(`inside trustchain run the gate is the run's, so ${named} has no effect`, "give it to the run");
  const wait = millisecondsOf(options.wait);
  const patient = (holder: Holder): Holder => ({
    ...holder,
    admit: (call, own = wait, signal) => holder.admit(call, own, signal),
    lend: async (caveats) => patient(await holder.lend(caveats)),
  });
  return patient(holderInRun(folder, chain, warnOf(options)));
}

/** Opens the agent that holds a token. Under `trustchain spawn` or `trustchain run` it needs no options. */
export async function openAgent(options: AgentOptions = {}): Promise<Agent> {
  checkAgentOptions(options);
  millisecondsOf(options.wait);
  const [warn, knowledge, run] = [warnOf(options), knowledgeOf(options), process.env.TRUSTCHAIN_RUN];
  const { chain, isHanded } = heldToken(options);
  if (run) {
    const household = householdOn({ find: loadIdentity, warn }, async () => undefined);
    return new Agent(inRun(run, chain, options), household, knowledge);
  }
  // A token that was handed down comes with its key.
  const settings = await AgentSettings.load(
    isHanded && process.env.TRUSTCHAIN_KEY ? { ...options, key: undefined } : options,
  );
  const signer = await settings.signer(chain().leaf.delegate);
  if (signer.did !== chain().leaf.delegate) throw notHolder("invoker", signer.did, chain());
  const gate = await settings.openGate(signer, isHanded ? chain().root : undefined);
  const household = householdOn({ find: settings.identity, warn }, gate.close);
  return new Agent(holderAt(stationAt(gate, settings.audience, options), signer, chain), household, knowledge);
}
