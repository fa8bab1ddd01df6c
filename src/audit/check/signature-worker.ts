/** A thread that checks signatures, and answers with the places of those that fail. */
import { parentPort } from "node:worker_threads";
import { checkSignature } from "../../core/crypto/signature/index.js";

parentPort?.on("message", (claims: string) => {
  const failed = claims.split("\n").flatMap((claim, at) => {
    return checkSignature(claim.slice(0, 128), claim.slice(192), claim.slice(128, 192)) ? [] : [at];
  });
  parentPort?.postMessage(failed);
});
