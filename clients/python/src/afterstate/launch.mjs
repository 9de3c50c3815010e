// Runs the server's command, and stops it when standard input ends: also when the Python that holds the pipe is killed.
// Usage: node launch.mjs MAIN ARGUMENT...
import { pathToFileURL } from "node:url";

process.argv.splice(1, 1);
process.stdin
  .on("end", () => {
    // A server that is still starting has no listener yet.
    if (!process.emit("SIGINT", "SIGINT")) process.exit(1);
  })
  .resume()
  .unref();
await import(pathToFileURL(process.argv[1]).href);
