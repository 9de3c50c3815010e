// Runs the server, and stops it when standard input ends. The parent Python holds that pipe, so the server stops even
// if Python is killed.
// Usage: node launch.mjs MAIN ARGUMENT...
import { pathToFileURL } from "node:url";

process.argv.splice(1, 1);
process.stdin
  .on("end", () => {
    // A server that is still starting has no SIGINT handler yet.
    if (!process.emit("SIGINT", "SIGINT")) process.exit(1);
  })
  .resume()
  .unref();
await import(pathToFileURL(process.argv[1]).href);
