import { sha256 as digest } from "../base/platform.js";

/** SHA-256, as 64 lowercase hex digits. Text is hashed as UTF-8. */
export const sha256: (data: string | Uint8Array) => string = digest;
