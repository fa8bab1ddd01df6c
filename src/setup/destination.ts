/** Where the hook sends its calls: to a ledger, or to a served gate. */

import { resolve } from "node:path";
import { usage } from "../core/base/usage.js";
import { GateConnection } from "../gate/remote/connection.js";
import { type KeyReference, keyFileOf } from "../keys/find.js";
import { isLiteral } from "../keys/formats.js";
import { signingKeyOf } from "../keys/store.js";
import type { TrustFile } from "../keys/trust-file.js";
import { identityWith, trustedIdentity } from "../keys/trusted-names.js";
import { databaseUrl } from "../ledger/stores/location.js";
import { flagValue, type HookLine } from "./hook-line.js";
import { initCommand, type Project } from "./project.js";

/** The hook's flags of these names. The line keeps the ones that it has if they are left out. */
export interface DestinationOptions {
  readonly ledger?: string;
  readonly recorder?: KeyReference;
  readonly gate?: string;
  readonly gateKey?: KeyReference;
}

export interface Destination {
  /** A gate that has just answered with its key. */
  readonly gate?: GateConnection;
  /** Without a gate: the ledger and the recorder, where they are not the home's. */
  readonly ledger?: string;
  readonly recorder?: KeyReference;
  /** What to change on the hook's line, as `withFlags` takes it. */
  readonly flags: Readonly<Record<string, string | null | undefined>>;
}

/** A password does not belong in the project, so the hook must find a URL that has one in its own settings. */
function ledgerWord(place: string): string | undefined {
  const url = databaseUrl(place);
  return url ? (url.hasPassword ? undefined : place) : resolve(place);
}

function keyOnLine({ folder }: Project, line: HookLine | undefined, flag: string): KeyReference | undefined {
  const text = flagValue(line, flag);
  return text === undefined ? undefined : { text, folder };
}

/** Undefined for a key that was given as its own text, which is a secret and stays off the line. */
function recorderFile(recorder: KeyReference, trust: TrustFile | undefined): string | undefined {
  if (isLiteral(recorder.text)) return undefined;
  const trusted = keyFileOf(recorder) ? undefined : trustedIdentity(trust, recorder);
  const file = keyFileOf(trusted ? { text: signingKeyOf(trusted.did) ?? recorder.text } : recorder);
  if (file) return resolve(file);
  throw usage(
    trusted ? `the home has no secret key for the recorder ${recorder.text}` : "--recorder names no key or file",
    "name the file of the recorder's secret key, or use a served gate with --gate",
  );
}

export async function destinationOf(
  project: Project,
  old: HookLine | undefined,
  options: DestinationOptions,
  trust: TrustFile | undefined,
): Promise<Destination> {
  const url = options.gate ?? flagValue(old, "--gate");
  if (url === undefined) {
    const file = options.recorder && recorderFile(options.recorder, trust);
    return {
      ledger: options.ledger ?? flagValue(old, "--ledger"),
      recorder: file ? { text: file } : (options.recorder ?? keyOnLine(project, old, "--recorder")),
      flags: { "--ledger": options.ledger && ledgerWord(options.ledger), "--recorder": file },
    };
  }
  // A setting must not take the hook away from its gate when a token is renewed.
  if (options.ledger !== undefined || options.recorder)
    throw usage(
      "a hook that uses a served gate takes no ledger and no recorder",
      `--gate overrides those settings; to leave the gate, run ${initCommand(project)} --undo first`,
    );
  if (flagValue(old, "--kernel") !== undefined)
    throw usage("a served gate works under its own kernel", `remove --kernel from ${project.settingsFile}`);
  const key = options.gateKey ?? keyOnLine(project, old, "--gate-key");
  if (!key) throw usage("--gate needs --gate-key", "give the public key of the gate's recorder");
  const gate = new GateConnection({ url, gateKey: (await identityWith(trust, key)).did });
  await gate.ask("/v1/info");
  // The key itself goes on the line, since a file could be changed.
  return { gate, flags: { "--ledger": null, "--recorder": null, "--gate": gate.place, "--gate-key": gate.publicKey } };
}
