name: Verify a trustchain proof
description: Fail the job unless a proof, under a trusted root, allows exactly this action with these arguments

inputs:
  proof:
    description: The path of a file that holds the proof. The proof itself works too, but the runner prints it in the job's log
    required: true
  root:
    description: The roots to trust, one a line. Each is hex, did:key or did:agent, and never a file in the checkout
  trust:
    description: A trust file, in place of root or beside it. Take it from a branch that the proof's author cannot change
  action:
    description: The action that the job is about to take
    required: true
  args:
    description: Its arguments, as JSON or @FILE
    default: "{}"
  audience:
    description: This verifier's name, which the proof must then carry
  max-age:
    description: Refuse a proof older than this. Allow for the time that a job waits for a runner
    default: 5m
  revocations:
    description: The paths or URLs of revocation lists, one a line. An empty file fails the job, so have a root seal a list that revokes nothing yet
  require-sealed:
    description: Accept only lists that a root has sealed, current and whole
    default: "false"
  gate:
    description: The URL of a served gate, in place of root and ledger. It records the verdict and refuses a replay
  gate-key:
    description: The public key of that gate's recorder, as hex or a DID, and never a file in the checkout
  ledger:
    description: A ledger that outlasts the job. With one, the verdict is recorded and a replay is refused
  recorder:
    description: The secret key that signs the ledger's records

outputs:
  invoker:
    description: The DID that signed the call
    value: ${{ steps.verify.outputs.invoker }}
  result:
    description: The object that trustchain verify --json prints, for a refusal too
    value: ${{ steps.verify.outputs.result }}

runs:
  using: composite
  steps:
    - name: Build trustchain
      shell: bash
      # The bundler is a development dependency, which npm leaves out if the job sets NODE_ENV=production.
      run: cd "$GITHUB_ACTION_PATH" && npm ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund && npm run build:cli
    - name: Verify the proof
      id: verify
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/action.js"
      env:
        INPUT_PROOF: ${{ inputs.proof }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_TRUST: ${{ inputs.trust }}
        INPUT_ACTION: ${{ inputs.action }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_AUDIENCE: ${{ inputs.audience }}
        INPUT_MAX_AGE: ${{ inputs.max-age }}
        INPUT_REVOCATIONS: ${{ inputs.revocations }}
        INPUT_REQUIRE_SEALED: ${{ inputs.require-sealed }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_GATE_KEY: ${{ inputs.gate-key }}
        INPUT_LEDGER: ${{ inputs.ledger }}
        INPUT_RECORDER: ${{ inputs.recorder }}
