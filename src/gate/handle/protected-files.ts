/** The files that a guard and its gate depend on. With them an agent could turn its own guard off. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type KeyReference, keyFileOf } from "../../keys/find.js";
import type { Ledger } from "../../ledger/ledger.js";
import { homeFolders, pathInVariable } from "../../system/index.js";

/** What a guard was set up with. A name that is not a file's, such as a URL or a key's own text, is left out. */
export interface GuardSetup {
  readonly key?: KeyReference;
  readonly recorder?: KeyReference;
  readonly passphraseFile?: string;
  readonly token?: string;
  readonly grant?: string;
  readonly sub?: string;
  readonly kernel?: string;
  readonly trust?: string;
  readonly config?: string;
  readonly revocations?: readonly string[];
  readonly gateKey?: KeyReference;
  readonly root?: readonly KeyReference[];
}

const files = (...names: (string | undefined)[]): string[] =>
  names.flatMap((name) => (name && existsSync(name) ? resolve(name) : []));

const keyFiles = (...keys: (KeyReference | undefined)[]): string[] =>
  files(...keys.map((key) => key && keyFileOf(key)));

/** `secret` files may be neither read nor written, and `fixed` ones may be read. */
export function protectedFiles(
  setup: GuardSetup,
  { place }: Pick<Ledger, "place">,
): { secret: string[]; fixed: string[] } {
  const { revocations = [], root = [] } = setup;
  const ledgerFiles = existsSync(place) ? ["", "-wal", "-shm"].map((suffix) => place + suffix) : [];
  return {
    secret: [
      ...homeFolders(),
      ...ledgerFiles,
      ...keyFiles(setup.key, setup.recorder),
      ...files(setup.passphraseFile, pathInVariable("TRUSTCHAIN_KEY")),
    ],
    fixed: [
      ...files(setup.token, pathInVariable("TRUSTCHAIN_TOKEN"), setup.grant, setup.sub, setup.kernel, setup.trust),
      ...files(setup.config, pathInVariable("TRUSTCHAIN_CONFIG"), ...revocations),
      ...keyFiles(setup.gateKey, ...root),
    ],
  };
}
