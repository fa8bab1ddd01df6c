import type { AnySigner } from "../core/crypto/identity.js";
import type { KeyReference } from "../keys/find.js";
import type { DestinationOptions } from "./destination.js";
import type { GrantOptions } from "./grant.js";
import type { GateDefaults } from "./hook-gate.js";

export interface InstallOptions extends DestinationOptions, GateDefaults, GrantOptions {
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
}
