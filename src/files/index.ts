// Reads, writes, hashes and caches files, parses YAML with errors that name a line, and manages temporary folders.
export { cached, cacheFile } from "./cache.js";
export { contentHash, sha256 } from "./hash.js";
export { jsonBytes, jsonFileText, tryParseJson } from "./json-text.js";
export { type ProcessStatus, processStatus } from "./process-status.js";
export { ANY_OWN_FOLDER, anyOwnFolder, makeTempFolder, removeOrphanedFolders, type TempFolder } from "./temp-folder.js";
export { cannotWrite, decodeText, reading, readText, replaceFile } from "./text-file.js";
export { codeSource, parseAt, parseYaml, readYaml, readYamlAs, type Source, type YamlFile } from "./yaml-file.js";
export { yamlText } from "./yaml-text.js";
