/** The parts of the machine that are no matter for a token. docs/reference/sandbox.md lists them. */

import { readdirSync } from "node:fs";

/** The sandbox has its own of each of these. */
export const KERNEL_FOLDERS = ["/proc", "/dev", "/sys"];

/** Empty at the start of a run, and writable. */
export const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp"];

/** Never shared as a whole, since other programs keep sockets and secrets there. A token may name a folder inside. */
export const OWN_FOLDERS = [...TEMPORARY_FOLDERS, "/run"];

const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libx32", "libexec", "include", "share"];

/** What programs need from /etc. The rest is left out, since root can read passwords and private keys there. */
const IN_ETC =
  /^(?:alternatives|ca-certificates|crypto-policies|debian_version|fonts|gai\.conf|group|host\.conf|hosts|java(?:-.*)?|ld\.so\..*|locale\..*|localtime|magic|maven|mime\.types|nsswitch\.conf|os-release|passwd|perl|protocols|python3.*|services|shells|terminfo|timezone)$/;

const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/openssl.cnf",
];

/** The system's own programs and libraries. Some may not exist, and some are links. */
export function systemPaths(): string[] {
  const programs = ["", "/usr", "/usr/local"].flatMap((prefix) => PROGRAM_FOLDERS.map((name) => `${prefix}/${name}`));
  const settings = [...readdirSync("/etc").filter((name) => IN_ETC.test(name)), ...CERTIFICATES];
  return [...programs, ...settings.map((name) => `/etc/${name}`)];
}

/** Settings among those that may hold a password. */
export const SYSTEM_SECRETS = ["/etc/maven/settings.xml"];
