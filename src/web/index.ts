export { loadPage, PAGE_HEADERS, type Page, sendPage } from "./page.js";
export { reportData } from "./report-data.js";
export { ReportSource } from "./report-source.js";
export { privateFile, publicFile } from "./single-file.js";
