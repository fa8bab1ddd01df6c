/** What the command line may use of this folder. */

export { createKey, importKey } from "./create.js";
export { PUBLIC_FORMS, publicForms } from "./export.js";
export {
  type Identity,
  identityIn,
  type KeyOptions,
  type KeyReference,
  keyFileOf,
  loadIdentity,
  loadRecorder,
  loadSigner,
  readKeyText,
  usable,
} from "./find.js";
export { looksSecret } from "./formats.js";
export { checkFree, isKeyName, listKeys, pathsOf, RECORDER, signingKeyOf } from "./store.js";
