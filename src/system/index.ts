/** Reaches the machine: files, the home, other processes and HTTP. It knows nothing of tokens. */

export { shellWord } from "../core/base/shell-word.js";
export { childEnvironment, guardEnvironment, helperEnvironment, withhold } from "./child-env.js";
export { EventFile } from "./event-file.js";
export {
  decode,
  exists,
  fileFailure,
  isInline,
  isSameFile,
  nameOf,
  readBytes,
  readInput,
  readText,
  takeStdin,
} from "./files.js";
export { hashOfInput } from "./hash-input.js";
export {
  auditsFolder,
  homeFolders,
  homeHas,
  homeKernel,
  homeLedger,
  hookFolder,
  ifHome,
  keysFolder,
  toldFolder,
  userConfigFiles,
} from "./home.js";
export { isLoopback } from "./http-access.js";
export { isWebUrl, plainUrl } from "./http-request.js";
export type { Address } from "./listen.js";
export { despiteOutage, type Patience } from "./outage.js";
export { type Ended, endLike, runAttached, SignalRelay } from "./process/foreground.js";
export { afterDeath } from "./process/last-will.js";
export { ENDING_SIGNALS } from "./process/signals.js";
export { createFile, replaceFile, type Write } from "./save.js";
export { loadSettings } from "./settings.js";
export { checkedSettings, parseSettingsText } from "./settings-text.js";
export { toText } from "./text.js";
export { pathInVariable, userPath } from "./user-path.js";
export { watched } from "./watched.js";
