/** An agent's keys and its gate, from its options and then from the settings. */

import { resolve } from "node:path";
import { quote } from "../../core/base/refusal.js";
import { parseDuration } from "../../core/base/time.js";
import { usage } from "../../core/base/usage.js";
import type { AnySigner, Did } from "../../core/crypto/identity.js";
import type { GateHandle, GateLocation, GatePolicy } from "../../gate/handle/handle.js";
import { openGate } from "../../gate/handle/open.js";
import { type KeyOptions, type KeyReference, usable } from "../../keys/find.js";
import { loadRecorder, loadSigner } from "../../keys/load-signer.js";
import { readPassphrase } from "../../keys/passphrase-file.js";
import { signingKeyOf } from "../../keys/store.js";
import { type TrustFile, watchTrust } from "../../keys/trust-file.js";
import { identityWith, rootSetOf } from "../../keys/trusted-names.js";
import { databaseUrl } from "../../ledger/stores/location.js";
import { kernelCopyAt } from "../../oversight/kernel-copy.js";
import { watchLists } from "../../oversight/list-file.js";
import { homeLedger } from "../../system/home.js";
import { isWebUrl, plainUrl } from "../../system/http-request.js";
import { loadSettings, type Setting } from "../../system/settings.js";
import { userPath } from "../../system/user-path.js";
import type { AgentOptions } from "./options.js";

type Ranked = Setting & { readonly rank: number };

const NEVER = Number.POSITIVE_INFINITY;

export class AgentSettings {
  private readonly readTrust: (() => Promise<TrustFile>) | undefined;

  private constructor(
    private readonly options: AgentOptions,
    private readonly setting: (name: string) => Ranked | undefined,
  ) {
    const [trust] = this.paths("trust");
    this.readTrust = trust === undefined ? undefined : watchTrust(trust);
  }

  static async load(options: AgentOptions): Promise<AgentSettings> {
    return new AgentSettings(options, await loadSettings(undefined));
  }

  get audience(): string | undefined {
    return this.found("audience")?.texts[0];
  }

  /** Who a key is, by any name that a command would take. */
  readonly identity = async (key: KeyReference): ReturnType<typeof identityWith> =>
    usable(await identityWith(await this.readTrust?.(), key, this.unlocking()));

  /** `holder` is whose key to look for in the home, if none is named. */
  async signer(holder?: Did): Promise<AnySigner> {
    if (typeof this.options.key === "object") return this.options.key;
    const key = this.keys("key")[0] ?? (holder && signingKeyOf(holder));
    if (!key) throw usage("the agent needs its key", "give key, or set TRUSTCHAIN_KEY");
    return loadSigner(key, this.unlocking());
  }

  /** `handedRoot` is trusted only if nothing else is. */
  async openGate(reader: AnySigner, handedRoot?: Did): Promise<GateHandle> {
    const location = await this.location(reader);
    const policy = await this.policy(handedRoot);
    if ("ledger" in location && !policy.trust && policy.roots.length === 0)
      throw usage("the agent needs a root to trust", "give root or trust; a token cannot vouch for its own");
    return openGate(location, { decides: policy });
  }

  private found(name: string): Ranked | undefined {
    const given: unknown = this.options[name as keyof AgentOptions];
    if (given === undefined) return name === "root" && this.options.trust ? undefined : this.setting(name);
    const texts = [given].flat();
    if (texts.every((text) => typeof text === "string" && text.trim()))
      return { place: name, texts: texts as string[], rank: -1 };
    throw usage(`${name} in the agent's options must be text that is not empty`);
  }

  private keys(name: string): KeyReference[] {
    const { texts = [], folder } = this.found(name) ?? {};
    return texts.map((text) => ({ text: userPath(text.trim()), folder, isRoot: name === "root" }));
  }

  /** A program may change its working directory. */
  private paths(name: string): string[] {
    const { texts = [], folder = "." } = this.found(name) ?? {};
    return texts.map((text) => (isWebUrl(text) || databaseUrl(text) ? text : resolve(folder, userPath(text))));
  }

  private unlocking(): KeyOptions {
    const [file] = this.paths("passphraseFile");
    return { passphrase: this.options.passphrase ?? (file === undefined ? undefined : () => readPassphrase(file)) };
  }

  private async location(reader: AnySigner): Promise<GateLocation> {
    const rankOf = (name: string): number => this.found(name)?.rank ?? NEVER;
    const [url] = this.found("gate")?.texts ?? [];
    if (url === undefined || rankOf("ledger") < rankOf("gate")) {
      if (this.options.gateKey) throw usage("gateKey has no effect without gate");
      return {
        ledger: this.paths("ledger")[0] ?? homeLedger(),
        recorder: () => loadRecorder(this.keys("recorder")[0], this.unlocking()),
        kernelCopy: kernelCopyAt(this.paths("kernel")[0]),
      };
    }
    const clash = ["ledger", "recorder", "kernel"].find((name) => rankOf(name) <= rankOf("gate"));
    if (clash) throw usage(`a served gate has its own ${clash}`, `give either gate or ${clash}`);
    const [gateKey] = this.keys("gateKey");
    if (!gateKey) throw usage("gate needs gateKey", "give the public key of the gate's recorder");
    const { did } = await this.identity(gateKey);
    return { url: plainUrl(url.trim()).href.replace(/\/+$/, ""), gateKey: did, reader: async () => reader };
  }

  private async policy(handedRoot: Did | undefined): Promise<GatePolicy> {
    const named = await Promise.all(this.keys("root").map(async (key) => (await this.identity(key)).did));
    const isOverridden = this.options.root !== undefined && this.options.trust === undefined;
    const [age] = this.found("maxAge")?.texts ?? [];
    const maxAge = age === undefined ? undefined : parseDuration(age);
    if (age !== undefined && maxAge === undefined)
      throw usage(`a gate's max_age must be a duration, not ${quote(age)}`);
    return {
      ...(this.readTrust
        ? { roots: [], trust: rootSetOf(named, this.readTrust, isOverridden) }
        : { roots: named.length === 0 && handedRoot ? [handedRoot] : named }),
      audience: this.audience,
      maxAge,
      requireSealed: this.found("requireSealed")?.texts[0] === "true",
      lists: await watchLists(this.paths("revocations")),
    };
  }
}
