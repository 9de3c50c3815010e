import { readFileSync } from "node:fs";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import { InputError, messageOf } from "../../errors/index.js";
import type { ModelConfig } from "../model-config.js";

export type TlsFiles = Pick<SecureContextOptions, "ca" | "cert" | "key">;

/** Reads the PEM files that a config names, and proves now that they make a TLS client. */
export function readTlsFiles({ model, tls }: ModelConfig): TlsFiles {
  if (!tls) return {};
  const read = (file: string | undefined): Buffer | undefined => (file === undefined ? undefined : readFileSync(file));
  try {
    const files = { ca: read(tls.ca_file), cert: read(tls.cert_file), key: read(tls.key_file ?? tls.cert_file) };
    createSecureContext(files);
    return files;
  } catch (error) {
    throw new InputError("bad_file", `${model}: the tls files can't be used: ${messageOf(error)}`);
  }
}
