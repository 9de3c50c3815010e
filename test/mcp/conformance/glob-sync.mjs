// The conformance suite imports `fs.globSync`, which came with Node 22, for a command that these tests never run.
import { register } from "node:module";

const dataUrl = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const fs = dataUrl('export * from "node:fs"; export function globSync() { throw new Error("This needs Node 22."); }');

register(
  dataUrl(`export const resolve = (name, context, next) =>
    name === "fs" && context.parentURL.includes("/conformance/dist/")
      ? { url: ${JSON.stringify(fs)}, shortCircuit: true }
      : next(name, context);`),
);
