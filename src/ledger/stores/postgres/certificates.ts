/** Reads the files that a TLS connection needs. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { messageOf } from "../../../core/base/refusal.js";
import { ledgerFailure } from "../../ledger.js";

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep the authorities that OpenSSL trusts. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Refuses a file with no PEM in it. Node takes an empty one as not given, and would then trust its own authorities. */
export function readTlsFile(place: string, setting: string, path: string): string {
  try {
    const text = readFileSync(path, "utf8");
    if (text.includes("-----BEGIN ")) return text;
    throw new Error(`${path} is empty, or is not PEM in UTF-8`);
  } catch (error) {
    throw ledgerFailure(place, `${setting}: ${messageOf(error)}`);
  }
}

/** OpenSSL reads only the files of a folder that are named for a subject's hash. */
function hashedFilesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => /^[0-9a-f]{8}\.\d+$/.test(name)).map((name) => join(folder, name));
}

/** The authorities that `sslrootcert` names: those in a file or, for `system`, those that this machine trusts. */
export function readAuthorities(place: string, sslrootcert: string): string[] {
  const read = (path: string): string => readTlsFile(place, "sslrootcert", path);
  if (sslrootcert !== "system") return [read(sslrootcert)];
  const { SSL_CERT_FILE, SSL_CERT_DIR = "", NODE_EXTRA_CA_CERTS = "" } = process.env;
  const bundle = SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync);
  const added = [...SSL_CERT_DIR.split(delimiter).flatMap(hashedFilesIn), NODE_EXTRA_CA_CERTS].filter(existsSync);
  return [...(bundle ? [read(bundle)] : rootCertificates), ...added.map(read)];
}
