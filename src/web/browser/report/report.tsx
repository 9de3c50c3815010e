import { formatCount, wholeNumber } from "../../../report/text/numbers.js";
import type { ReportData, ReportMode } from "../../page-data.js";
import { PageHeader, Problem } from "../shared/layout.js";
import { ComparePage } from "./compare-page.js";
import { useReport } from "./documents.js";
import { Overview } from "./overview/overview.js";
import { type Route, useRoute } from "./route.js";
import { TasksPage } from "./tasks/tasks-page.js";
import { SideBySidePage } from "./trials/side-by-side.js";
import { TrialPage } from "./trials/trial-page.js";

const TRIAL_PAGES = ["trial", "side-by-side"];

function footerText(mode: ReportMode): string {
  if (mode.kind === "public") {
    return "Public report: scores only. It has no transcripts, records, findings, tags or error texts.";
  }
  const warning = "answers: keep it from the agents that you test.";
  if (mode.kind === "live") return `This page follows the run as it grows. It contains ${warning}`;
  const { kept, recorded } = mode;
  const sample =
    kept === recorded
      ? "It holds every recorded trial."
      : `It holds a sample of ${wholeNumber(kept)} of the ${formatCount(recorded, "trial")} in full, taking one failure of each cause and task first. The figures count them all.`;
  return `This file contains ${warning} ${sample}`;
}

function Page({ data, route: { page, query } }: { data: ReportData; route: Route }) {
  if (page === "tasks") return <TasksPage data={data} query={query} />;
  if (data.edition.kind === "public" && TRIAL_PAGES.includes(page)) {
    return <p class="panel empty">A public report holds no trials.</p>;
  }
  if (page === "trial") return <TrialPage data={data} query={query} />;
  if (page === "side-by-side") return <SideBySidePage data={data} query={query} />;
  if (page === "compare") return <ComparePage data={data} query={query} />;
  return <Overview data={data} query={query} />;
}

export function Report() {
  const { value: data, error } = useReport();
  const route = useRoute();
  const tabs = [
    ["overview", "Overview"],
    ["tasks", "Tasks"],
    ...(data && data.models.length > 1 ? [["compare", "Compare"]] : []),
  ];
  const current = TRIAL_PAGES.includes(route.page) ? "tasks" : route.page || "overview";
  return (
    <>
      <PageHeader>
        <nav aria-label="Pages">
          {tabs.map(([page, name]) => (
            <a key={page} href={`#${page}`} aria-current={page === current ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        {data && (
          <span class={`badge edition ${data.edition.kind === "public" ? "plain" : "warn"}`}>
            {data.edition.kind === "public" ? "Public" : "Contains answers"}
          </span>
        )}
      </PageHeader>
      <main tabIndex={-1}>
        {error && <Problem>{`${error}${data ? " The figures may be out of date." : ""}`}</Problem>}
        {data ? <Page data={data} route={route} /> : !error && <p class="empty">Reading the run…</p>}
      </main>
      {data && <footer>{footerText(data.edition)}</footer>}
    </>
  );
}
