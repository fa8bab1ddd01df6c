/** Keeps keys in the home, and reads them in the forms that other tools write, wherever they are held. */

export { createKey, importKey } from "./create.js";
export { PUBLIC_FORMS, publicForms } from "./export.js";
export {
  type Identity,
  identityIn,
  type KeyOptions,
  type KeyReference,
  keyFileOf,
  loadIdentity,
  readKeyText,
  usable,
} from "./find.js";
export { looksSecret } from "./formats.js";
export { loadRecorder, loadSigner } from "./load-signer.js";
export { readPassphrase } from "./passphrase-file.js";
export { checkFree, isKeyName, listKeys, pathsOf, RECORDER, removeKey, signingKeyOf } from "./store.js";
export {
  keysWith,
  parseTrustFile,
  type TrustedKey,
  type TrustFile,
  termWarnings,
  trustLine,
  trustWarnings,
  watchTrust,
} from "./trust-file.js";
export { identityWith, rootSetOf, trustedIdentity } from "./trusted-names.js";
export { locateKeys, type Whereabouts } from "./whereabouts.js";
