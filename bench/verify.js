// From a proof's text to its verdict.
import { AuthorizerBuilder, Biscuit, BlockBuilder, KeyPair, SignatureAlgorithm } from "@biscuit-auth/biscuit-wasm";
import { verifyProof } from "../dist/lib/index.js";
import { allowed, medians, ratio } from "./measure.js";
import { bareSignature, CALL, newChain, proofUnder, root } from "./workload.js";

/** Three blocks with the same actions, resources and expiry. A biscuit has no invocation to sign. */
function biscuitCheck() {
  const pair = new KeyPair(SignatureAlgorithm.Ed25519);
  const expiry = "check if time($t), $t <= 2100-01-01T00:00:00Z;";
  const builder = Biscuit.builder();
  builder.addCode(
    `right("deploy"); right("status"); right("logs"); check if resource($r), $r.starts_with("staging/"); ${expiry}`,
  );
  let token = builder.build(pair.getPrivateKey());
  for (const code of [
    'check if operation($o), {"status", "logs"}.contains($o);',
    'check if operation("status"), resource("staging/web");',
  ]) {
    const block = new BlockBuilder();
    block.addCode(`${code} ${expiry}`);
    token = token.appendBlock(block);
  }
  const [text, publicKey] = [token.toBase64(), pair.getPublicKey()];
  return () => {
    const [parsed, policy] = [Biscuit.fromBase64(text, publicKey), new AuthorizerBuilder()];
    policy.addCode(
      `time(${new Date().toISOString()}); operation("status"); resource("staging/web"); allow if operation($o), right($o);`,
    );
    const authorizer = policy.buildAuthenticated(parsed);
    authorizer.authorizeWithLimits({ max_facts: 1000, max_iterations: 100, max_time_micro: 1e6 });
    for (const object of [authorizer, parsed]) object.free();
  };
}

export async function verify() {
  const plan = { runs: 3000, warmUp: 1500, turn: 50 };
  const proofs = (make) => Array.from({ length: plan.runs + plan.warmUp }, make);
  const chain = newChain();
  const [fresh, known] = [proofs(() => proofUnder(newChain())), proofs(() => proofUnder(chain))];
  const check = (proof) => allowed(verifyProof(proof, { roots: [root.publicKey], now: Date.now(), ...CALL }));
  const works = {
    bare: bareSignature().check,
    fresh: (run) => check(fresh[run]),
    known: (run) => check(known[run]),
    biscuit: biscuitCheck(),
  };
  const time = await medians(works, plan);
  ratio("Verify, new chain", time.fresh, "four libsodium checks", 4 * time.bare, 1.75);
  ratio("Verify, new chain", time.fresh, "biscuit-wasm", time.biscuit, 1 / 1.5);
  ratio("Verify, known chain", time.known, "one libsodium check", time.bare, 2.5);
}
