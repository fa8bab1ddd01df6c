openapi: 3.1.0
info:
  title: A served trustchain gate
  version: "1"
  license: { name: MIT, identifier: MIT }
  description: |
    To ask for a verdict, you need only `/v1/calls`. reference/serving.md has the limits, and reference/formats.md the signed documents.

    Each POST has a JSON body with a fresh `nonce`, and a field that is not listed is refused.

    Each JSON answer is signed. The header `trustchain-signature` is an Ed25519 signature, in hex, of the text
    `trustchain answer 1 PATH REQUEST ANSWER`. PATH is the path as it is written here. REQUEST and ANSWER are the SHA-256
    hashes, in lowercase hex, of the exact bytes of the two bodies. Check it with the gate's key from your own settings.
    Believe nothing else, not even the HTTP status.

    Keys are the only login, and they are in the body. A proof, a token or a statement is its own credential. Any other
    route that needs one takes a signed `request`.
servers:
  - url: http://127.0.0.1:8710
security: []

paths:
  /v1/calls:
    post:
      operationId: admitCall
      summary: Decide a call, and record the verdict
      description: |
        Give either `proof` or `unread`. Without `action` and `args`, a proof of any call that its token allows will pass.
        An allowed call spends its proof, even if the answer is lost.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                proof: { $ref: "#/components/schemas/Document" }
                action: { type: string, description: "The action that you are about to take." }
                args: { description: "Its arguments, which must equal the signed ones." }
                audience: { type: string, maxLength: 200, description: "Your own name, which the proof must carry." }
                max_age:
                  $ref: "#/components/schemas/Whole"
                  description: In milliseconds. It counts if it is below the gate's.
                via:
                  enum: [verify, exec, mcp, function, hook, request, run]
                  default: verify
                  description: Any but `verify` promises an outcome, and needs a ticket. `run` starts a run, and allows no call.
                run:
                  type: string
                  pattern: "^[\\w-]{1,64}$"
                  description: The id of the run that the call is made in.
                ticket:
                  $ref: "#/components/schemas/Hex32"
                  description: The SHA-256 of the text of a secret, which is 64 random hex digits.
                unread:
                  $ref: "#/components/schemas/Reason"
                  description: Why you could not read the proof.
                objection:
                  $ref: "#/components/schemas/Reason"
                  description: Your own reason to refuse a genuine proof.
                resumes:
                  $ref: "#/components/schemas/Hex32"
                  description: For a continuation, the state that an outcome awaits.
                observe: { type: boolean, description: "Admit a call that only its token's limits would refuse." }
                within:
                  type: integer
                  minimum: 0
                  description: How many milliseconds you will wait. A call that is not decided by then is refused.
                touches: { $ref: "#/components/schemas/Touches" }
                amounts_to:
                  type: array
                  description: Other calls that this one comes to. No `deny` of the token or the kernel may match one.
                  items:
                    type: object
                    additionalProperties: false
                    required: [action, args]
                    properties:
                      action: { type: string }
                      args: {}
      responses:
        "200":
          description: The call is on record, and may go ahead.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record, invoker, root, action]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
                  invoker: { $ref: "#/components/schemas/Did" }
                  root: { $ref: "#/components/schemas/Did" }
                  action: { type: string }
                  observed:
                    $ref: "#/components/schemas/Refusal"
                    description: With `observe`, why the token would have refused.
        default: { $ref: "#/components/responses/Refused" }

  /v1/outcomes:
    post:
      operationId: recordOutcome
      summary: Record how an admitted call ended
      description: A ticket works once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, of, ticket, status, duration_ms, output]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                of:
                  $ref: "#/components/schemas/Whole"
                  description: The call's record.
                ticket:
                  $ref: "#/components/schemas/Hex32"
                  description: The secret itself, whose hash came with the call.
                status: { type: string, maxLength: 256, description: "Such as `ok` or `exit 1`." }
                duration_ms: { $ref: "#/components/schemas/Whole" }
                output:
                  oneOf: [{ $ref: "#/components/schemas/Hex32" }, { type: "null" }]
                  description: The SHA-256 of the result.
                awaits:
                  description: The tool asked for more input, so this invocation may come once more, with this state's hash.
                  type: object
                  additionalProperties: false
                  required: [instruction, state]
                  properties:
                    instruction: { $ref: "#/components/schemas/Hex32" }
                    state: { $ref: "#/components/schemas/Hex32" }
      responses:
        "200":
          description: The outcome is on record.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/pending:
    post:
      operationId: checkPending
      summary: Ask whether a call still waits for a human
      description: It records nothing, and allows nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, proof]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                proof: { $ref: "#/components/schemas/Document" }
      responses:
        "200":
          description: What still stops the call, or null.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, stop]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  stop: { oneOf: [{ $ref: "#/components/schemas/Refusal" }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/standing:
    post:
      operationId: getStanding
      summary: Ask what stops a token now
      description: For the token's holder. It records nothing, and allows nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/standing }
                            query: { $ref: "#/components/schemas/GetStandingQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: What stops every call under the token, or null. It is a pause only if nothing else does.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, stop, deny]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  stop: { oneOf: [{ $ref: "#/components/schemas/Refusal" }, { type: "null" }] }
                  deny:
                    type: array
                    items: { type: object }
                    description: The kernel's `deny` entries.
        default: { $ref: "#/components/responses/Refused" }

  /v1/unsigned-calls:
    post:
      operationId: admitUnsignedCall
      summary: Decide and record a call that has no proof
      description: For a recorder or a root. The kernel and a pause of every call apply.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/unsigned-calls }
                            query: { $ref: "#/components/schemas/AdmitUnsignedCallQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: The call is on record, and may go ahead.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/tokens:
    post:
      operationId: storeToken
      summary: Store a token from a trusted root
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, token]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                token: { $ref: "#/components/schemas/Document" }
      responses:
        "200":
          description: The token's record, new or old.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/statements:
    post:
      operationId: storeStatements
      summary: Store revocations, approvals, assessments, pauses and resumes
      description: If any signer has no say at this gate, nothing is stored.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, statements]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                statements: { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/Statement" } }
                token:
                  $ref: "#/components/schemas/Document"
                  description: A token that shows the signer's say.
      responses:
        "200":
          description: One result for each statement, in order.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, results]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  results: { type: array, items: { $ref: "#/components/schemas/Stored" } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/freezes:
    post:
      operationId: freezeKernel
      summary: Put a kernel in force
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, statement, policy]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                statement:
                  $ref: "#/components/schemas/Statement"
                  description: A root's `kernel/1`.
                policy: { type: string, description: "The kernel, as JSON text." }
      responses:
        "200":
          description: The kernel is frozen.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/erasures:
    post:
      operationId: eraseRecord
      summary: Drop a record's arguments and messages
      description: Send it again to finish an erasure that is `unfinished`. A finished one is refused.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, statement]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                statement:
                  $ref: "#/components/schemas/Statement"
                  description: A root's `erasure/1`.
      responses:
        "200":
          description: The erasure is on record, and the ledger no longer gives out the attachment.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record, scrubbed]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
                  scrubbed:
                    type: boolean
                    description: Whether the bytes have left the ledger's files. It is false on PostgreSQL.
                  unfinished: { type: string, description: Why the bytes may still be in a SQLite ledger's files. }
        default: { $ref: "#/components/responses/Refused" }

  /v1/token-requests:
    post:
      operationId: requestToken
      summary: Ask the roots for a token, or ask what became of a request
      description: For a key that the trust file names, or that a root has granted to directly.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/token-requests }
                            query: { $ref: "#/components/schemas/RequestTokenQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: With neither a token nor a denial, the request waits.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
                  token: { type: string }
                  denial: { type: string, description: The root's reason. It may be empty. }
                  deniedBefore: { type: string, description: Why the last request for the same thing was denied. }
        default: { $ref: "#/components/responses/Refused" }

  /v1/token-replies:
    post:
      operationId: answerTokenRequest
      summary: As a root, answer a request with its token or with a denial
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, of, agent]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                of: { $ref: "#/components/schemas/Record" }
                agent: { $ref: "#/components/schemas/Did" }
                token: { $ref: "#/components/schemas/Document" }
                denial:
                  $ref: "#/components/schemas/Statement"
                  description: A root's `token-denial/1`.
      responses:
        "200":
          description: The answer is on record.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, record]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/prunes:
    post:
      operationId: pruneLedger
      summary: Take one step of a prune
      description: For a root. With no `statement` it checks that records can be removed. With `parts` it stores part of the snapshot, with only `before` it records the prune, and with neither it removes the records.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/prunes }
                            query: { $ref: "#/components/schemas/PruneLedgerQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: The prune is in `record`. `waiting` comes once the removal has ended, so ask again until then.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  record: { $ref: "#/components/schemas/Record" }
                  waiting: { $ref: "#/components/schemas/Whole" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/info:
    post:
      operationId: getInfo
      summary: Get the ledger's id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
      responses:
        "200":
          description: The ledger's id, and the recorder's public key.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, recorder]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  recorder: { $ref: "#/components/schemas/Hex32" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/requests:
    post:
      operationId: listRequests
      summary: List the waiting calls that the signer can answer
      description: For any key.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/requests }
                            query: { $ref: "#/components/schemas/ListRequestsQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: The calls, and in `unkept` the records of those whose proofs were too large to keep.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, calls, records, unkept, cursor]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  calls: { type: array, items: { $ref: "#/components/schemas/Waiting" } }
                  records:
                    description: The record of every waiting call, including those that `since` left out of `calls`.
                    type: array
                    items: { $ref: "#/components/schemas/Record" }
                  cursor: { type: string, description: For `since` in the next request. }
                  unkept: { type: array, items: { $ref: "#/components/schemas/Record" } }
                  tokens:
                    description: For a root, the requests for tokens, each with the last token that its key had.
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [record, statement]
                      properties:
                        record: { $ref: "#/components/schemas/Record" }
                        statement: { type: string }
                        last: { type: string }
                        last_revoked: { type: boolean }
        default: { $ref: "#/components/responses/Refused" }

  /v1/head:
    post:
      operationId: getHead
      summary: Get the number and id of the last record
      description: For a root or an auditor.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/head }
                            query: { $ref: "#/components/schemas/GetHeadQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: They are 0 and null in an empty ledger.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, seq, id]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  seq: { $ref: "#/components/schemas/Whole" }
                  id: { oneOf: [{ $ref: "#/components/schemas/Hex32" }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/records:
    post:
      operationId: listRecords
      summary: Read a page of the log
      description: For a root or an auditor. A page ends at 256 records or after 1 MiB, so read until one is empty.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/records }
                            query: { $ref: "#/components/schemas/ListRecordsQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: Each record, as a line of a custody log.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, records]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  records:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [seq, line]
                      properties:
                        seq: { $ref: "#/components/schemas/Record" }
                        line: { type: string }
        default: { $ref: "#/components/responses/Refused" }

  /v1/subtrees:
    post:
      operationId: getSubtrees
      summary: Get the hashes of the Merkle subtrees that end with a record
      description: For a root or an auditor.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/subtrees }
                            query: { $ref: "#/components/schemas/GetSubtreesQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: The hashes.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, subtrees]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  subtrees: { type: array, items: { $ref: "#/components/schemas/Hex32" } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/facts:
    post:
      operationId: getFacts
      summary: Read what the gate has worked out from its records
      description: For a root or an auditor. Give `keys` or `prefix`. Facts are for trustchain's own client, and may change.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/facts }
                            query: { $ref: "#/components/schemas/GetFactsQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: Pairs of a key and JSON text.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, facts]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  facts: { type: array, items: { type: array, items: { type: string }, minItems: 2, maxItems: 2 } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/checkpoint:
    post:
      operationId: getCheckpoint
      summary: Have the gate sign a checkpoint
      description: For a root or an auditor.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [nonce, request]
              properties:
                nonce: { $ref: "#/components/schemas/Nonce" }
                request:
                  allOf: [{ $ref: "#/components/schemas/SignedRequest" }]
                  properties:
                    statement:
                      properties:
                        payload:
                          properties:
                            route: { const: /v1/checkpoint }
                            query: { $ref: "#/components/schemas/GetCheckpointQuery" }
                session: { $ref: "#/components/schemas/Session" }
      responses:
        "200":
          description: The Merkle tree's size and root, and the signed note.
          headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ok, ledger, size, root, checkpoint]
                properties:
                  ok: { const: true }
                  ledger: { $ref: "#/components/schemas/LedgerId" }
                  size: { $ref: "#/components/schemas/Whole" }
                  root: { $ref: "#/components/schemas/Hex32" }
                  checkpoint: { type: string }
        default: { $ref: "#/components/responses/Refused" }

  /v1/revocations:
    get:
      operationId: getRevocations
      summary: Get the revocations, for `--revocations URL`
      responses:
        "200":
          description: One signed revocation or seal on each line, without the reason beside it. There is always a line.
          content: { application/jsonl: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Unavailable" }

  /healthz:
    get:
      operationId: getHealth
      summary: Check that the gate can write to its ledger, and read its trust file and lists
      responses:
        "200":
          description: The line `ok`.
          content: { text/plain: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Unavailable" }

  /metrics:
    get:
      operationId: getMetrics
      summary: Get the metrics
      responses:
        "200":
          description: Prometheus's text format.
          content: { text/plain: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Unavailable" }

components:
  headers:
    Signature:
      description: The gate's signature. The header `trustchain-key` says which key made it, but that is only a claim.
      schema: { type: string, pattern: "^[0-9a-f]{128}$" }

  responses:
    Refused:
      description: |
        A JSON answer is a signed refusal. Its status is 400 for wrong usage, 503 if the gate cannot decide, and otherwise
        403, which includes a call that needs a human. `record` is there if the refusal is on record.

        A line of text is not signed, so it means "cannot decide". Its status is 400 for a broken body, 403 for a request
        with an `Origin` header, 405 for the wrong method, 413 for a body over 4 MiB, 415 for a compressed one, or 429.
      headers: { trustchain-signature: { $ref: "#/components/headers/Signature" } }
      content:
        text/plain: { schema: { type: string } }
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [ok, ledger, error]
            properties:
              ok: { const: false }
              ledger: { $ref: "#/components/schemas/LedgerId" }
              error: { $ref: "#/components/schemas/Refusal" }
              record: { $ref: "#/components/schemas/Record" }
    Unavailable:
      description: Status 503 with a refusal's code, or 403, 405 or 429 as for a POST.
      content: { text/plain: { schema: { type: string } } }

  schemas:
    Nonce:
      type: string
      pattern: "^[!-~]{16,128}$"
      description: Random, and new for each request, so that no earlier answer fits.
    Hex32: { type: string, pattern: "^[0-9a-f]{64}$" }
    Did: { type: string, pattern: "^did:agent:[0-9a-f]{32}$" }
    Whole: { type: integer, minimum: 0 }
    Record: { type: integer, minimum: 1, description: "A record's number." }
    LedgerId: { type: string, description: "The ledger's id." }
    Document:
      type: [string, object]
      description: A token or a proof, as JSON text, compact text or an object. Text is safest, since no parser respells it.
    Reason:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code: { type: string, description: "A refusal's code, but not one of the kind `NeedsHuman`." }
        message: { type: string, maxLength: 1024 }
    Refusal:
      type: object
      additionalProperties: false
      required: [kind, code, message]
      properties:
        kind: { type: string, description: "reference/formats.md lists the kinds and codes." }
        code: { type: string }
        message: { type: string }
        hint: { type: string }
        topic: { type: string, description: "It may change between releases." }
        yours: { const: true, description: "It is the reason that you gave as `objection` or `unread`." }
        link:
          type: object
          additionalProperties: false
          required: [number, id, issuer, delegate]
          properties:
            number: { $ref: "#/components/schemas/Whole" }
            id: { $ref: "#/components/schemas/Hex32" }
            issuer: { $ref: "#/components/schemas/Did" }
            delegate: { $ref: "#/components/schemas/Did" }
        caveat:
          type: object
          additionalProperties: false
          required: [type, allows]
          properties:
            type: { type: string }
            allows: { type: string }
    Touches:
      type: object
      additionalProperties: false
      description: What the call touches. The token and the kernel judge it, and it can only add a refusal.
      properties:
        paths:
          type: object
          description: For an absolute path in the arguments, the places that it leads to. None means anywhere.
          additionalProperties: { type: array, items: { type: string } }
        folders:
          type: object
          description: The same for the folders that the token's rules name.
          additionalProperties: { type: array, items: { type: string } }
        files:
          type: array
          description: The files that a shell line's words name. No `deny` may match their use.
          items:
            type: object
            additionalProperties: false
            required: [word, use, paths]
            properties:
              word: { type: string }
              use: { enum: [read, write] }
              paths: { type: array, items: { type: string } }
        aliases:
          type: array
          description: The same call under other names, as in `amounts_to`.
          items: { type: object }
        variants:
          type: array
          description: Other arguments that the tool may take the call to have. Each is judged in full.
          items: {}
    Stored:
      type: object
      additionalProperties: false
      required: [id, kind, record, effect, why]
      properties:
        id: { $ref: "#/components/schemas/Hex32" }
        kind: { enum: [revocation, approval, assessment, pause, resume] }
        record: { type: [integer, "null"], description: "Null if the statement told the ledger nothing new." }
        effect: { enum: [in_force, none, unknown] }
        why: { type: [string, "null"] }
    Waiting:
      type: object
      additionalProperties: false
      required: [record, time, proof, kernel, stop, answers]
      properties:
        record: { $ref: "#/components/schemas/Record" }
        time:
          $ref: "#/components/schemas/Whole"
          description: In milliseconds since 1970.
        proof: { type: string, description: "Verify it before you show it to a person." }
        kernel: { type: [string, "null"], description: "The kernel in force, as JSON text." }
        stop: { $ref: "#/components/schemas/Refusal" }
        answers: { type: array, items: { type: string } }
    Statement:
      type: object
      additionalProperties: false
      required: [public_key, statement]
      properties:
        public_key: { $ref: "#/components/schemas/Hex32" }
        reason:
          type: object
          description: A revocation's reason. The payload holds only its hash.
          additionalProperties: false
          required: [text, salt]
          properties:
            text: { type: string }
            salt: { $ref: "#/components/schemas/Hex32" }
        statement:
          type: object
          additionalProperties: false
          required: [payload, signer_did, nonce, timestamp, signature]
          properties:
            payload: { type: object, required: [type] }
            signer_did: { $ref: "#/components/schemas/Did" }
            nonce: { type: string, description: "A UUID." }
            timestamp: { type: string, description: "An RFC 3339 time in UTC." }
            signature: { type: string, description: "Ed25519, in hex, over the other four fields in RFC 8785 form." }
    SignedRequest:
      allOf: [{ $ref: "#/components/schemas/Statement" }]
      description: |
        Signed by your key, or by the key of the `session` that comes with it. It works once, within 60 seconds of its
        timestamp. `gate` is the DID of the gate's recorder.
      properties:
        statement:
          properties:
            payload:
              type: object
              additionalProperties: false
              required: [type, gate, route, query]
              properties:
                type: { const: request/1 }
                gate: { $ref: "#/components/schemas/Did" }
                route: { type: string }
                query: { type: object }
    Session:
      allOf: [{ $ref: "#/components/schemas/Statement" }]
      description: |
        Signed by your key. It lets the throwaway `key` sign your requests to this gate, for up to an hour.
      properties:
        statement:
          properties:
            payload:
              type: object
              additionalProperties: false
              required: [type, gate, key, expires_at]
              properties:
                type: { const: session/1 }
                gate: { $ref: "#/components/schemas/Did" }
                key: { $ref: "#/components/schemas/Hex32" }
                expires_at: { type: string, description: "An RFC 3339 time." }
    AdmitUnsignedCallQuery:
      type: object
      additionalProperties: false
      required: [action, args, ticket]
      properties:
        touches: { $ref: "#/components/schemas/Touches" }
        action: { type: string }
        args: {}
        ticket:
          $ref: "#/components/schemas/Hex32"
          description: As for `/v1/calls`.
    ListRequestsQuery:
      type: object
      additionalProperties: false
      properties:
        record:
          $ref: "#/components/schemas/Whole"
          description: Only the call in this record.
        since:
          type: string
          description: An earlier answer's `cursor`. Calls that have not changed since then are left out of `calls`.
    RequestTokenQuery:
      type: object
      additionalProperties: false
      properties:
        statement:
          $ref: "#/components/schemas/Statement"
          description: The key's own `token-request/1`. The same request again finds the first one, or its token.
        held: { type: string, description: The id of a token that the key has already. }
        record:
          $ref: "#/components/schemas/Record"
          description: In place of `statement`, the record of an earlier request.
    PruneLedgerQuery:
      type: object
      additionalProperties: false
      properties:
        statement:
          $ref: "#/components/schemas/Statement"
          description: A root's `prune/1`.
        before:
          description: The last pruned record and the last record, as they were before the root's audit.
          type: object
          required: [pruned, size]
          properties:
            pruned: { $ref: "#/components/schemas/Whole" }
            size: { $ref: "#/components/schemas/Whole" }
        from: { $ref: "#/components/schemas/Whole" }
        parts: { type: array, items: { type: string } }
    GetHeadQuery:
      type: object
      additionalProperties: false
      properties: {}
    ListRecordsQuery:
      type: object
      additionalProperties: false
      required: [after]
      properties:
        after:
          $ref: "#/components/schemas/Whole"
          description: Start after this record. 0 is the beginning.
        limit: { $ref: "#/components/schemas/Whole" }
        agent: { $ref: "#/components/schemas/Did" }
    GetStandingQuery:
      type: object
      additionalProperties: false
      required: [token]
      properties:
        token: { $ref: "#/components/schemas/Document" }
        audience: { type: string, maxLength: 200 }
    GetSubtreesQuery:
      type: object
      additionalProperties: false
      required: [seq]
      properties:
        seq: { $ref: "#/components/schemas/Record" }
    GetFactsQuery:
      type: object
      additionalProperties: false
      properties:
        keys: { type: array, items: { type: string } }
        prefix: { type: string }
    GetCheckpointQuery:
      type: object
      additionalProperties: false
      properties: {}
