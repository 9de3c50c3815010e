// Turns the file in which MCP clients list their servers into a scenario's `servers`, without its secrets.
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { z } from "zod";
import { didYouMean } from "../errors/index.js";
import { codeSource, parseAt, readText, readYaml, type Source, tryParseJson } from "../files/index.js";
import { objectOf } from "../world/index.js";

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const entrySchema = z
  .object({
    command: z.string().min(1).optional(),
    args: z.array(word).default([]),
    env: z.record(z.string(), word).default({}),
    cwd: z.string().optional(),
    url: z.string().optional(),
    serverUrl: z.string().optional(),
    httpUrl: z.string().optional(),
    headers: z.record(z.string(), word).default({}),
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
  /** The operator's variables that now stand for values. */
  readonly variables: readonly string[];
}

const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie|bearer|dsn|header/i;

/** No variable is kept unless its value is plainly a setting. */
const SETTING =
  /^(|true|false|yes|no|on|off|[01]|trace|debug|info|warn(ing)?|error|utf-?8|stdio|production|development)$/i;

/** A password or a query in an address, or a long run of letters and digits. */
const HOLDS_SECRET =
  /:\/\/[^/\s]*@|:\/\/\S*\?|(?=[\w+=-]*\d)(?=[\w+=-]*[a-z])(?=[\w+=-]*[a-z\d]{12})[\w+=-]{20,}|[\da-f]{8}(-[\da-f]{4}){3}-/i;

/** `${NAME}`, and the forms that some clients have for it. */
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
  private readonly hidden = new Map<string, string>();

  /** `root` is where the client starts its servers, and `folder` is the scenario's. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {}

  get variables(): string[] {
    return [...this.hidden.keys()];
  }

  /** A variable of the operator's in the place of a value. Two values never share one. */
  private hide(name: string, value: string): string {
    let free = name;
    for (let count = 2; (this.hidden.get(free) ?? value) !== value; count++) free = `${name}_${count}`;
    this.hidden.set(free, value);
    return `$env.${free}`;
  }

  private expanded = (text: string): string => text.replace(/\$\{(workspaceFolder|workspaceRoot)\}/g, () => this.root);

  private fromScenario(path: string): string {
    const near = relative(this.folder, path).replaceAll("\\", "/") || ".";
    return near.startsWith("../../../") ? path : near;
  }

  /** The text itself where it has only the client's variables to hide, and else undefined. */
  private withVariables(text: string): string | undefined {
    if (!/^(Bearer |Basic )?$/.test(text.replace(VARIABLE, "")) || !text.includes("${")) return undefined;
    return text.replace(VARIABLE, (all, name: string) =>
      this.hide(/^\w+$/.test(name) ? name : variableName(name), all),
    );
  }

  /** A SQLite file becomes a store, so that each episode gets a copy and the file itself is never written. */
  private asStore(text: string, cwd: string): string | undefined {
    const [, scheme = "", path] = /^(sqlite:\/\/\/|file:)?(.+\.(?:db|sqlite3?))$/i.exec(text) ?? [];
    if (!path || !existsSync(resolve(cwd, path))) return undefined;
    const from = this.fromScenario(resolve(cwd, path));
    const names = Object.keys(this.stores);
    const name = names.find((each) => this.stores[each]?.from === from) ?? `db${names.length ? names.length + 1 : ""}`;
    this.stores[name] = { kind: "sqlite", from };
    return `${scheme}$store.${name}.path`;
  }

  private argument(server: string, text: string, before: string, cwd: string): string {
    const [, flag = "", value = text] = /^([\w-]+=)(.*)$/s.exec(text) ?? [];
    const name = flag || (before.startsWith("-") && !before.includes("=") && !text.startsWith("-") ? before : "");
    const isVariable = flag !== "" && !flag.startsWith("-") && !SETTING.test(value);
    const secret =
      SECRET_NAME.test(name) ||
      name === "-p" ||
      name === "-H" ||
      isVariable ||
      HOLDS_SECRET.test(value) ||
      (/\s/.test(value) && SECRET_NAME.test(value));
    const kept = this.asStore(value, cwd) ?? this.withVariables(value);
    if (kept !== undefined) return flag + kept;
    if (secret) return flag + this.hide(variableName(server, name || "argument"), value);
    return text.replace(VARIABLE, (variable) => this.withVariables(variable) as string);
  }

  private command(server: string, entry: Entry): object {
    const cwd = resolve(this.root, this.expanded(entry.cwd ?? "."));
    const words = [entry.command as string, ...entry.args].map(this.expanded);
    const command = words.map((text, at) => this.argument(server, text, words[at - 1] ?? "", cwd));
    const env = Object.entries(entry.env).map(([name, written]) => {
      const value = this.expanded(written);
      const isSetting = SETTING.test(value) || (/PORT$/i.test(name) && /^\d{1,5}$/.test(value));
      return [
        name,
        isSetting
          ? value
          : (this.asStore(value, cwd) ?? this.withVariables(value) ?? this.hide(name.replace(/\W/g, "_"), value)),
      ];
    });
    const usesFolder =
      entry.cwd !== undefined ||
      words.includes("-m") ||
      words.includes("run") ||
      command.some((text) => text && !isAbsolute(text) && existsSync(resolve(cwd, text)));
    return {
      command,
      ...(usesFolder && { cwd: this.fromScenario(cwd) }),
      ...(env.length > 0 && { env: Object.fromEntries(env) }),
    };
  }

  private remote(server: string, entry: Entry): object {
    const address = (entry.url ?? entry.serverUrl ?? entry.httpUrl) as string;
    const plain = /^https?:\/\//i.test(address) && !HOLDS_SECRET.test(address) && !address.includes("${");
    const headers = Object.entries(entry.headers).map(([name, value]) => {
      const [scheme = ""] = /^(Bearer|Basic) /.exec(value) ?? [];
      return [name, this.withVariables(value) ?? scheme + this.hide(variableName(server, name), value)];
    });
    const url = plain ? address : (this.withVariables(address) ?? this.hide(variableName(server, "url"), address));
    return { url, ...(headers.length > 0 && { headers: Object.fromEntries(headers) }) };
  }

  add(name: string, entry: Entry): void {
    this.servers[name] = entry.command ? this.command(name, entry) : this.remote(name, entry);
  }
}

function readJson(file: string): Source & { readonly value: unknown } {
  // Editors allow comments in such a file. Strings are matched first, since an address has two slashes too.
  const text = readText(file).replace(/("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\/|,(?=\s*[}\]])/g, "$1");
  const value = tryParseJson(text);
  return value === undefined ? readYaml(file) : { ...codeSource(file, "Its content"), fromCode: false, value };
}

/** `only` names the servers to take. Default: all that are not disabled. Nothing is started. */
export function importServers(file: string, folder: string, only?: readonly string[]): ImportedServers {
  const source = readJson(file);
  const top = objectOf(source.value);
  const listed = objectOf(top.mcpServers ?? top.servers ?? objectOf(top.mcp).servers);
  const key = top.mcpServers ? "mcpServers" : "servers";
  const unknown = only?.find((name) => !Object.hasOwn(listed, name));
  if (unknown) throw source.error([key], `There is no server "${unknown}".${didYouMean(unknown, Object.keys(listed))}`);
  const names = only ?? Object.keys(listed).filter((name) => objectOf(listed[name]).disabled !== true);
  if (names.length === 0) throw source.error([], 'It has no server that is in use, under "mcpServers" or "servers".');
  // In .vscode/ or .cursor/, paths start at the project.
  const home = dirname(resolve(file));
  const converter = new Converter(basename(home).startsWith(".") ? dirname(home) : home, resolve(folder));
  for (const name of names) converter.add(name, parseAt(source, [key, name], entrySchema, listed[name]));
  return converter;
}
