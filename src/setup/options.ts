import type { AnySigner } from "../core/crypto/identity.js";
import type { Revocation } from "../core/statements/revocation.js";
import type { Chain } from "../core/token/chain.js";
import type { KeyReference } from "../keys/find.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Destination, DestinationOptions } from "./destination.js";
import type { GrantOptions } from "./grant.js";

export interface InstallOptions extends DestinationOptions, GrantOptions {
  /** The absolute paths of Node and of trustchain's script. */
  readonly program: readonly string[];
  /** The key that signs, if one was named. */
  readonly key?: KeyReference;
  /** The hook's flags of these names. The line keeps the ones that it has if they are left out. */
  readonly wait?: number;
  readonly sub?: string;
  readonly trust?: string;
  /** The public key of a key that is there. */
  publicKeyOf(key: KeyReference): Promise<string | undefined>;
  signerOf(key: KeyReference): Promise<AnySigner>;
  /** The passphrase for a new root key, if it is to have one. */
  newPassphrase(): Promise<string | undefined>;
  /** Runs `work` with the ledger at this place, or with the home's if there is one. */
  withLedger<T>(place: string | undefined, work: (ledger: Ledger | undefined) => Promise<T>): Promise<T>;
  /** Records a token, where the hook has no gate. */
  record(to: Pick<Destination, "ledger" | "recorder">, chain: Chain): Promise<unknown>;
  /** Records a revocation in the ledger that a hook's line names, or else in that of the settings. */
  recordRevocation(to: { ledger?: string; recorder?: string }, revocation: Revocation): Promise<unknown>;
}
