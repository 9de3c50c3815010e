// Converts an MCP client's configuration file, such as mcp.json, into a scenario's `servers`. Secrets are replaced by
// references to environment variables.
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { z } from "zod";
import { didYouMean } from "../errors/index.js";
import { codeSource, parseAt, readText, readYaml, tryParseJson, type ValueSource } from "../files/index.js";
import { objectOf } from "../world/index.js";

const scalarText = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const entrySchema = z
  .object({
    command: z.string().min(1).optional(),
    args: z.array(scalarText).default([]),
    env: z.record(z.string(), scalarText).default({}),
    cwd: z.string().optional(),
    url: z.string().optional(),
    serverUrl: z.string().optional(),
    httpUrl: z.string().optional(),
    headers: z.record(z.string(), scalarText).default({}),
    disabled: z.boolean().optional(),
  })
  .refine(
    (entry) => entry.command ?? entry.url ?? entry.serverUrl ?? entry.httpUrl,
    'It needs a "command" or a "url".',
  );

type Entry = z.output<typeof entrySchema>;

export interface ImportedServers {
  readonly servers: Record<string, object>;
  readonly stores: Record<string, object>;
  /** The environment variables that the operator must set, because their values were not copied. */
  readonly variables: readonly string[];
}

const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie|bearer|dsn|header/i;

/** Matches values that are clearly not secret. An `env` value is copied only if it matches, or is a port number. */
const HARMLESS_VALUE =
  /^(|true|false|yes|no|on|off|[01]|trace|debug|info|warn(ing)?|error|utf-?8|stdio|production|development)$/i;

/**
 * Matches text that may hold a secret: a URL with credentials or a query, a long run of letters and digits, or a UUID.
 */
const HOLDS_SECRET =
  /:\/\/[^/\s]*@|:\/\/\S*\?|(?=[\w+=-]*\d)(?=[\w+=-]*[a-z])(?=[\w+=-]*[a-z\d]{12})[\w+=-]{20,}|[\da-f]{8}(-[\da-f]{4}){3}-/i;

/** Matches `${NAME}`, and the forms `${env:NAME}` and `${input:NAME}` that some clients use. */
const VARIABLE = /\$\{(?:env:|input:)?([\w-]+)\}/g;

const variableName = (...parts: string[]): string =>
  parts
    .join("_")
    .toUpperCase()
    .replace(/[^A-Z\d]+/g, "_")
    .replace(/^_|_$/g, "");

class Converter implements ImportedServers {
  readonly servers: Record<string, object> = {};
  readonly stores: Record<string, { kind: "sqlite"; from: string }> = {};
  /** The value that each environment variable replaces, by the variable's name. */
  private readonly replacedValues = new Map<string, string>();

  /** `root` is where the client starts its servers, and `folder` is the scenario's. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {}

  get variables(): string[] {
    return [...this.replacedValues.keys()];
  }

  /** Returns an `$env.NAME` reference to use in place of the value. A name that holds another value gets a suffix. */
  private replaceWithVariable(name: string, value: string): string {
    let freeName = name;
    for (let count = 2; (this.replacedValues.get(freeName) ?? value) !== value; count++) freeName = `${name}_${count}`;
    this.replacedValues.set(freeName, value);
    return `$env.${freeName}`;
  }

  private expandWorkspace = (text: string): string =>
    text.replace(/\$\{(workspaceFolder|workspaceRoot)\}/g, () => this.root);

  /** Makes a path relative to the scenario's folder, unless that would go three or more folders up. */
  private relativeToScenario(path: string): string {
    const relativePath = relative(this.folder, path).replaceAll("\\", "/") || ".";
    return relativePath.startsWith("../../../") ? path : relativePath;
  }

  /**
   * Converts the client's `${NAME}` variables to `$env.NAME`. Returns undefined unless the text consists only of such
   * variables, perhaps after "Bearer " or "Basic ".
   */
  private convertVariables(text: string): string | undefined {
    if (!/^(Bearer |Basic )?$/.test(text.replace(VARIABLE, "")) || !text.includes("${")) return undefined;
    return text.replace(VARIABLE, (all, name: string) =>
      this.replaceWithVariable(/^\w+$/.test(name) ? name : variableName(name), all),
    );
  }

  /** A SQLite file becomes a store, so that each episode gets a copy and the file itself is never written. */
  private asStore(text: string, cwd: string): string | undefined {
    const [, scheme = "", path] = /^(sqlite:\/\/\/|file:)?(.+\.(?:db|sqlite3?))$/i.exec(text) ?? [];
    if (!path || !existsSync(resolve(cwd, path))) return undefined;
    const from = this.relativeToScenario(resolve(cwd, path));
    const names = Object.keys(this.stores);
    const name = names.find((each) => this.stores[each]?.from === from) ?? `db${names.length ? names.length + 1 : ""}`;
    this.stores[name] = { kind: "sqlite", from };
    return `${scheme}$store.${name}.path`;
  }

  /** Converts one word of a command. `previous` is the word before it, which may be the flag that it belongs to. */
  private convertArgument(server: string, text: string, previous: string, cwd: string): string {
    const [, flag = "", value = text] = /^([\w-]+=)(.*)$/s.exec(text) ?? [];
    const name = flag || (previous.startsWith("-") && !previous.includes("=") && !text.startsWith("-") ? previous : "");
    const isVariable = flag !== "" && !flag.startsWith("-") && !HARMLESS_VALUE.test(value);
    const secret =
      SECRET_NAME.test(name) ||
      name === "-p" ||
      name === "-H" ||
      isVariable ||
      HOLDS_SECRET.test(value) ||
      (/\s/.test(value) && SECRET_NAME.test(value));
    const converted = this.asStore(value, cwd) ?? this.convertVariables(value);
    if (converted !== undefined) return flag + converted;
    if (secret) return flag + this.replaceWithVariable(variableName(server, name || "argument"), value);
    return text.replace(VARIABLE, (variable) => this.convertVariables(variable) as string);
  }

  private convertCommand(server: string, entry: Entry): object {
    const cwd = resolve(this.root, this.expandWorkspace(entry.cwd ?? "."));
    const words = [entry.command as string, ...entry.args].map(this.expandWorkspace);
    const command = words.map((text, at) => this.convertArgument(server, text, words[at - 1] ?? "", cwd));
    const env = Object.entries(entry.env).map(([name, written]) => {
      const value = this.expandWorkspace(written);
      const isHarmless = HARMLESS_VALUE.test(value) || (/PORT$/i.test(name) && /^\d{1,5}$/.test(value));
      return [
        name,
        isHarmless
          ? value
          : (this.asStore(value, cwd) ??
            this.convertVariables(value) ??
            this.replaceWithVariable(name.replace(/\W/g, "_"), value)),
      ];
    });
    const usesFolder =
      entry.cwd !== undefined ||
      words.includes("-m") ||
      words.includes("run") ||
      command.some((text) => text && !isAbsolute(text) && existsSync(resolve(cwd, text)));
    return {
      command,
      ...(usesFolder && { cwd: this.relativeToScenario(cwd) }),
      ...(env.length > 0 && { env: Object.fromEntries(env) }),
    };
  }

  private convertRemote(server: string, entry: Entry): object {
    const address = (entry.url ?? entry.serverUrl ?? entry.httpUrl) as string;
    const isSafeToCopy = /^https?:\/\//i.test(address) && !HOLDS_SECRET.test(address) && !address.includes("${");
    const headers = Object.entries(entry.headers).map(([name, value]) => {
      const [scheme = ""] = /^(Bearer|Basic) /.exec(value) ?? [];
      return [
        name,
        this.convertVariables(value) ?? scheme + this.replaceWithVariable(variableName(server, name), value),
      ];
    });
    const url = isSafeToCopy
      ? address
      : (this.convertVariables(address) ?? this.replaceWithVariable(variableName(server, "url"), address));
    return { url, ...(headers.length > 0 && { headers: Object.fromEntries(headers) }) };
  }

  add(name: string, entry: Entry): void {
    this.servers[name] = entry.command ? this.convertCommand(name, entry) : this.convertRemote(name, entry);
  }
}

function readJson(file: string): ValueSource & { readonly value: unknown } {
  // Editors allow comments and trailing commas here. Strings are matched first, because a URL also contains "//".
  const text = readText(file).replace(/("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\/|,(?=\s*[}\]])/g, "$1");
  const value = tryParseJson(text);
  return value === undefined ? readYaml(file) : { ...codeSource(file, "Its content"), fromCode: false, value };
}

/**
 * Reads the servers in a client's file, without starting any. `only` names those to import. Default: all that are not
 * disabled.
 */
export function importServers(file: string, folder: string, only?: readonly string[]): ImportedServers {
  const source = readJson(file);
  const top = objectOf(source.value);
  const listed = objectOf(top.mcpServers ?? top.servers ?? objectOf(top.mcp).servers);
  const key = top.mcpServers ? "mcpServers" : "servers";
  const unknown = only?.find((name) => !Object.hasOwn(listed, name));
  if (unknown) throw source.error([key], `There is no server "${unknown}".${didYouMean(unknown, Object.keys(listed))}`);
  const names = only ?? Object.keys(listed).filter((name) => objectOf(listed[name]).disabled !== true);
  if (names.length === 0) throw source.error([], 'It has no server that is in use, under "mcpServers" or "servers".');
  // For a file in a folder such as .vscode/ or .cursor/, relative paths start at the project's root, one level up.
  const configFolder = dirname(resolve(file));
  const converter = new Converter(
    basename(configFolder).startsWith(".") ? dirname(configFolder) : configFolder,
    resolve(folder),
  );
  for (const name of names) converter.add(name, parseAt(source, [key, name], entrySchema, listed[name]));
  return converter;
}
