// Responsible for the web pages: the HTML report, as one file or served by `view`, and the playground. This folder
// prepares their data and HTML. The code that runs in the browser is in `browser`.
export { loadPage, PAGE_HEADERS, type Page, sendPage } from "./page.js";
export { reportData } from "./report-data.js";
export { ReportSource } from "./report-source.js";
export { privateFile, publicFile } from "./single-file.js";
