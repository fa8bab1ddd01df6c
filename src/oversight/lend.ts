/** Lending a helper a narrower token under a throwaway key, and taking both back. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Refusal } from "../core/base/refusal.js";
import { toRefusal } from "../core/base/usage.js";
import type { Caveat } from "../core/caveats/index.js";
import { type AnySigner, generateSeed, type Signer, signerFromSeed } from "../core/crypto/identity.js";
import { writeJson } from "../core/json/write.js";
import { attenuate } from "../core/mint/mint.js";
import { type Revocation, revokeLink } from "../core/statements/revocation.js";
import type { Chain } from "../core/token/chain.js";
import { openToken } from "../core/verify/authenticate.js";
import { secretPem } from "../keys/export.js";
import { fileFailure } from "../system/files.js";
import type { Clerk } from "./clerk.js";

export interface HelperTokenOptions {
  readonly parent: Chain;
  /** The parent token's holder. It signs the new link. */
  readonly signer: AnySigner;
  readonly caveats: readonly Caveat[];
  /** Opens the gate for one piece of work. A helper may outlast a connection, so none is kept. */
  reach<T>(work: (gate: Clerk) => Promise<T>): Promise<T>;
}

export interface HelperTokenEnd {
  readonly revocation: Revocation;
  /** The revocation's record, or why there is none. */
  readonly record: number | Refusal;
  /** A file that holds the revocation, if the ledger does not. */
  readonly keptAt?: string;
  /** Why the key's folder is still there, if it is. */
  readonly leftover?: Refusal;
}

const newFolder = (): string => mkdtempSync(join(resolve(tmpdir()), "trustchain-spawn-"));

/** Gives undefined if the disk fails too. The caller still has the revocation itself to show. */
function keep({ wire }: Revocation): string | undefined {
  try {
    const path = join(newFolder(), "revocation.jsonl");
    writeFileSync(path, `${writeJson(wire)}\n`, { flush: true });
    return path;
  } catch {
    return undefined;
  }
}

/**
 * A helper often inherits its parent's settings. So of the token that it was handed and the one that it is told to use,
 * one must descend from the other, and the narrower one signs. Undefined if they are unrelated.
 */
export function narrowerOf(named: Chain, handed: Chain): Chain | undefined {
  if (named.links.slice(0, -1).some(({ id }) => id === handed.leaf.id)) return named;
  return handed.links.some(({ id }) => id === named.leaf.id) ? handed : undefined;
}

export class HelperToken {
  readonly signer: Signer;
  private folder: string | undefined;

  private constructor(
    readonly chain: Chain,
    private readonly seed: Uint8Array,
    private readonly options: HelperTokenOptions,
  ) {
    this.signer = signerFromSeed(seed);
  }

  /** Signs the link and records it. That shows, before any key is handed out, that the ledger can take a revocation. */
  static async open(options: HelperTokenOptions): Promise<HelperToken> {
    const { parent, signer, caveats, reach } = options;
    const seed = generateSeed();
    const to = signerFromSeed(seed).did;
    const chain = openToken(await attenuate(signer, parent.leaf.token, { to, caveats, now: Date.now() }));
    await reach(async (gate) => {
      if (gate.recorder.did === signer.did)
        throw new Refusal("usage", "the recorder is the parent's key, which a helper may not have", {
          topic: "recorder_is_parent",
        });
      await gate.storeToken(chain);
    });
    return new HelperToken(chain, seed, options);
  }

  /** Writes the token and its key to a folder that only this user can open, and gives their paths. */
  handOut(): { token: string; key: string } {
    try {
      this.folder = newFolder();
      const paths = { token: join(this.folder, "token"), key: join(this.folder, "key") };
      writeFileSync(paths.token, `${writeJson(this.chain.leaf.token)}\n`, { mode: 0o600 });
      writeFileSync(paths.key, secretPem(this.seed), { mode: 0o600 });
      return paths;
    } catch (error) {
      throw fileFailure("write", this.folder ?? tmpdir(), error);
    }
  }

  /** Removes the key and revokes the token. Each is tried even if the other fails. */
  async end(): Promise<HelperTokenEnd> {
    let leftover: Refusal | undefined;
    try {
      if (this.folder) rmSync(this.folder, { recursive: true, force: true });
    } catch (error) {
      leftover = fileFailure("remove", this.folder as string, error);
    }
    const { revocation, record } = await this.revoke();
    return { revocation, record, leftover, keptAt: record instanceof Refusal ? keep(revocation) : undefined };
  }

  /** The throwaway key gives up its own link, since the parent's may be in a store that no longer answers. */
  async revoke(): Promise<Pick<HelperTokenEnd, "revocation" | "record">> {
    const revocation = revokeLink(this.signer, this.chain, { now: Date.now(), reason: "its helper ended" });
    return { revocation, record: await this.options.reach((gate) => gate.store(revocation)).catch(toRefusal) };
  }
}
