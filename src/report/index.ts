// Responsible for turning saved runs into figures and text: summaries, comparisons, tables, CSV, JUnit XML and exports
// for training. The HTML report is in `web`.
export { matchingTrials, requireKnown, type TrialChoice } from "./choose-trial.js";
export { type CompareOptions, compareRuns } from "./compare/compare.js";
export { type PromptSide, promptDifferences } from "./compare/prompt-differences.js";
export { comparisonSections, promptSection } from "./compare/sections.js";
export { exportRun } from "./export/export-run.js";
export type { DocumentLayout, ExportFormat, ExportOptions } from "./export/format.js";
export { csvLines } from "./formats/csv.js";
export { junitLines } from "./formats/junit.js";
export { trialText } from "./formats/trial-text.js";
export { type Run, readRun, type TrialFilter } from "./read-run.js";
export { RunResults } from "./run-results.js";
export { domainSections } from "./summary/domains.js";
export { taskDifferences } from "./summary/notices.js";
export { sortByPassRate } from "./summary/ranking.js";
export { conversationSection, costSections, summarySections, unscoredSections } from "./summary/sections.js";
export { summarise } from "./summary/summarise.js";
export type { Failures, Figures, ModelSummary, Summary, TaskResult } from "./summary/summary.js";
export { type Column, renderMarkdown, renderTerminal, type Section, tableOf } from "./text/document.js";
export { isLevelTag, levelOf } from "./text/labels.js";
export { dollars, formatCount, percent, wholeNumber } from "./text/numbers.js";
export { escapeControls, plainLine, plainText, printableJson } from "./text/plain-text.js";
