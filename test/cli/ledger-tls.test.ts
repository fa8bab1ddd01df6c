/** Every way to ask for TLS, through the command, against a server that takes connections with and without it. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { createLedger } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { hasPostgres, PASSWORD, usePostgres } from "../support/postgres.js";
import { needs } from "../support/programs.js";
import { expectFailure } from "./story.js";

describe.runIf(hasPostgres() && needs("openssl"))("a ledger's TLS", () => {
  const postgres = usePostgres();
  const openssl = (line: string) =>
    execFileSync("openssl", line.split(" "), { cwd: postgres.folder, encoding: "utf8", stdio: "pipe" });
  let url = "";

  beforeAll(async () => {
    for (const name of ["server", "other"]) {
      const [key, certificate] = ["key", "crt"].map((kind) => postgres.write(`${name}.${kind}`, ""));
      openssl(
        `req -x509 -newkey ed25519 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${certificate}`,
      );
    }
    const hash = openssl("x509 -in server.crt -noout -hash").trim();
    postgres.write(`${hash}.0`, readFileSync(`${postgres.folder}/server.crt`, "utf8"));
    postgres.write("index", "");
    postgres.write("ca.cnf", "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=default\ndefault_crl_days=1\n");
    const authority = "ca -config ca.cnf -keyfile server.key -cert server.crt";
    openssl(`${authority} -gencrl -out none.crl`);
    openssl(`${authority} -revoke server.crt`);
    openssl(`${authority} -gencrl -out revoked.crl`);
    url = await postgres.database();
    await createLedger(url);
    const files = ["ssl_key_file=../server.key", "ssl_cert_file=../server.crt"];
    await postgres.restart("ssl=on", "ssl_max_protocol_version=TLSv1.2", ...files);
  });

  /** `settings` is a query, and then any variables. In both, `~` stands for the folder of the certificates. */
  async function open(settings: string, location = url) {
    const [query, ...variables] = settings.replaceAll("~", postgres.folder).split(" ");
    const env = Object.fromEntries(variables.map((pair) => pair.split("=")));
    const ran = await newDesk().run(["audit", "export", "--ledger", `${location}?${query}`], { env });
    expect(ran.stderr).not.toContain(PASSWORD);
    return ran;
  }

  test.for([
    ...["allow", "prefer", "require", "verify-ca", "verify-full"].flatMap((mode) => [
      `sslmode=${mode}`,
      `sslmode=${mode}&uselibpqcompat=true`,
      ` PGSSLMODE=${mode}`,
    ]),
    "ssl=true",
    "ssl=1 PGSSLMODE=disable",
    "requiressl=1",
    " PGREQUIRESSL=1",
    "sslrootcert=system",
    " PGSSLROOTCERT=system",
    " PGSSLROOTCERT=~/other.crt",
    "sslrootcert=~/other.crt PGSSLROOTCERT=~/server.crt PGSSLMODE=disable",
  ])("%j checks the certificate", async (settings) => {
    expectFailure(await open(settings), 2, "self-signed");
  });

  test("NODE_TLS_REJECT_UNAUTHORIZED does not turn the check off", async () => {
    const ran = await open("sslmode=verify-full NODE_TLS_REJECT_UNAUTHORIZED=0");
    expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining("self-signed") });
  });

  test("the certificate must be for this host, under verify-ca too", async () => {
    const settings = "sslmode=verify-ca&uselibpqcompat=true&sslrootcert=~/server.crt";
    expectFailure(await open(settings, url.replace("127.0.0.1", "localhost")), 2, "does not match certificate");
  });

  test.for([
    "",
    "ssl=false",
    "sslmode=disable PGSSLMODE=no-verify PGSSLROOTCERT=~/other.crt",
    "sslmode=require&sslmode=require&sslrootcert=~/server.crt&channel_binding=prefer",
    "sslmode=verify-full PGSSLROOTCERT=~/server.crt",
    "sslrootcert=~/server.crt&sslcrl=~/none.crl",
    "sslrootcert=system SSL_CERT_FILE=~/server.crt",
    "sslmode=verify-full PGSSLROOTCERT=system SSL_CERT_DIR=~",
  ])("%j connects", async (settings) => {
    const { status, stderr } = await open(settings);
    expect(status, stderr).toBe(0);
  });

  test.for([
    ["sslmode=no-verify", "sslmode is no-verify, so anyone could pose as the server"],
    ["ssl=no-verify", "ssl is no-verify"],
    ["ssl%6Dode=no%2Dverify", "sslmode is no-verify"],
    [" PGSSLMODE=no-verify", "PGSSLMODE is no-verify"],
    ["sslmode=verify-full&sslmode=no-verify", "gives sslmode twice"],
    ["sslmode=verify-full&ssl=0", "both on and off"],
    [`sslmode=${PASSWORD}`, "sslmode has a value that is not supported"],
    ["sslmode=", "sslmode has a value"],
    [" PGSSLMODE=REQUIRE", "PGSSLMODE has a value"],
    ["sslMode=require", "unknown parameter, sslMode"],
    ["a=b&amp;sslmode=require", "unknown parameter, amp;sslmode"],
    ["tls=true", "unknown parameter, tls"],
    ["application_name=gate?sslmode=require", "inside the value of another"],
    ["channel_binding=require", "channel_binding has a value"],
    [" PGGSSENCMODE=require", "PGGSSENCMODE has a value"],
    ["require_auth=scram-sha-256", "require_auth is not supported"],
    ["sslrootcert=system&sslmode=require", "needs sslmode=verify-full"],
    ["sslrootcert=system PGSSLMODE=disable", "needs sslmode=verify-full"],
    ["sslrootcert=~/ca.cnf", "is empty, or is not PEM"],
    ["sslmode=require PGSSLCERT=~/absent", "sslcert: ENOENT"],
    ["sslrootcert=~/server.crt PGSSLCRL=~/revoked.crl", "certificate revoked"],
    ["sslrootcert=~/server.crt&ssl_min_protocol_version=TLSv1.3", "protocol version"],
  ])("%j is refused", async ([settings, cause]) => {
    expectFailure(await open(settings), 2, cause);
  });
});
