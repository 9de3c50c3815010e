// Reads, writes, hashes and caches files, parses YAML with errors that name a line, and manages temporary folders.
export { cacheFile, loadCached } from "./cache.js";
export { contentHash, sha256 } from "./hash.js";
export { jsonByteLength, jsonFileText, tryParseJson } from "./json-text.js";
export { type ProcessStatus, processStatus } from "./process-status.js";
export {
  makeTempFolder,
  removeOrphanedFolders,
  TEMP_FOLDER_NAME,
  type TempFolder,
  tempPathPattern,
} from "./temp-folder.js";
export { cannotWrite, decodeText, readText, replaceFile, withReadErrors } from "./text-file.js";
export { codeSource, parseAt, parseYaml, readYaml, readYamlAs, type ValueSource, type YamlFile } from "./yaml-file.js";
export { yamlText } from "./yaml-text.js";
