/** Whether the agent, or another of the user's programs, could sign as the root. */

import { caught, Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { loadSigner } from "../../keys/load-signer.js";
import { hasSignerCommand, pathsOf, signingKeyOf } from "../../keys/store.js";
import { keysWith } from "../../keys/trust-file.js";
import { heldByAgent } from "../../keys/whereabouts.js";
import { initCommand } from "../project.js";
import { type Diagnosis, fine, type InstalledSetup, risky } from "./diagnosis.js";

export async function rootIsOutOfReach({ project, hasSandbox, token, trust }: InstalledSetup): Promise<Diagnosis> {
  const held = await heldByAgent();
  const file = await trust();
  const listed =
    file && keysWith(file, "root").find(({ did, until = Infinity }) => held.includes(did) && Date.now() < until);
  const who = hasSandbox
    ? "code that the agent wrote and you run outside the sandbox"
    : "a program that the agent runs";
  if (listed || held.includes(token().root))
    return risky(
      `ssh-agent holds ${listed ? `the key of the root ${listed.name}` : "the root's key"}, and whoever reaches its socket can sign as the root`,
      `add the key with ssh-add -c, so that it asks you each time${hasSandbox ? "" : ", or start the agent without SSH_AUTH_SOCK"}`,
    );
  const name = signingKeyOf(token().root);
  if (name && hasSignerCommand(name))
    return risky(
      `the root signs through the command that the home has for ${name}, which ${who} could use too`,
      "make its key store ask you for each signature, or log out of that store",
    );
  if (!name) return fine("the root's secret key is not in the home; keep it where the agent's user cannot read it");
  let isEncrypted = false;
  const passphrase = (): Promise<string> => {
    isEncrypted = true;
    return Promise.reject(usage("it needs a passphrase"));
  };
  const loaded = await caught(loadSigner(name, { passphrase }));
  if (isEncrypted) return fine("the root's secret key is in the home, and encrypted");
  if (loaded instanceof Refusal) throw loaded;
  return risky(
    `the root's secret key is unencrypted in ${pathsOf(name).secret}, so ${who} could sign any token`,
    `make a key that has a passphrase with trustchain keygen new-root, and run ${initCommand(project)} --key new-root`,
  );
}
