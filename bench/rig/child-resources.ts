/** Given to `node --import`, it has the process print its resource usage as the last line of stderr. */
export const PRINT_RESOURCES =
  "data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))";
