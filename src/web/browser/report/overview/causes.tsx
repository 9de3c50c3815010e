import { formatCount, wholeNumber } from "../../../../report/text/numbers.js";
import { type PageCause, type ReportData, trialAddress } from "../../../page-data.js";
import { Panel } from "../../shared/layout.js";
import { Table } from "../../shared/table.js";
import { canRead } from "../documents.js";
import { link, updateQuery } from "../route.js";

const FIRST_ROWS = 8;

/** The address of the first trial with this cause that the report holds in full. */
function exampleOf({ models, tasks }: ReportData, { trials }: PageCause): string | undefined {
  for (const [at, row, repetition] of trials) {
    const { run = "", model = "" } = models[at] ?? {};
    const name = trialAddress({ run, model, task: tasks[row]?.uid ?? "", repetition });
    if (canRead(name)) return name;
  }
  return undefined;
}

function CauseRow({ data, cause }: { data: ReportData; cause: PageCause }) {
  const { name, trials } = cause;
  const example = exampleOf(data, cause);
  return (
    <tr>
      <th scope="row">{example ? <a href={`#${example}`}>{name}</a> : name}</th>
      <td class="figure">
        <strong>{wholeNumber(trials.length)}</strong>
      </td>
      <td class="figure">
        <a href={link("tasks", { cause: name })}>{formatCount(new Set(trials.map(([, task]) => task)).size, "task")}</a>
      </td>
      {data.models.length > 1 &&
        data.models.map(({ label }, at) => (
          <td key={label} class="figure">
            {wholeNumber(trials.filter(([model]) => model === at).length)}
          </td>
        ))}
    </tr>
  );
}

export function FailureCauses({ data, all }: { data: ReportData; all: boolean }) {
  const { failureCauses: causes, models } = data;
  if (causes.length === 0) return null;
  const byModel = models.length > 1 ? models.map(({ label }) => label) : [];
  return (
    <Panel title="Failures by cause" note="Each cause opens a trial that shows it. One trial may have several causes.">
      <Table class="by-cause" names={["Cause"]} figures={["Failed trials", "In", ...byModel]}>
        {causes.slice(0, all ? undefined : FIRST_ROWS).map((cause) => (
          <CauseRow key={cause.name} data={data} cause={cause} />
        ))}
      </Table>
      {causes.length > FIRST_ROWS && (
        <button type="button" class="quiet" onClick={() => updateQuery({ causes: all ? "" : "all" })}>
          {all ? "Show the commonest only" : `Show all ${wholeNumber(causes.length)} causes`}
        </button>
      )}
    </Panel>
  );
}
