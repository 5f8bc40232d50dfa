/** @type {Sweep} */
const sweep = pageData();
const runs = sweep.points.flatMap((point) => point.runs);
const resultClasses = {passed: "good", unjudged: "", late: "warn", wrong: "bad", failed: "bad"};
/** @type {(seconds: number) => string} */
const formatSeconds = (seconds) => duration(seconds * 1000);

/** @type {() => string} */
function formatExplanation() {
  const planned = sweep.points.length * sweep.repeats;
  const progress = sweep.status === "complete" ? "" : `The sweep was ${sweep.status} after ${runs.length} of ${planned} runs. `;
  const validated = `The answers of ${counted(runs.filter((run) => run.validated).length, "run")} were validated.`;
  return `${progress}${validated} Times leave out starting and loading. Wrong and failed runs have no part in the medians.`;
}

/** @type {() => string[][]} */
function getRunCounts() {
  const results = Object.keys(resultClasses).map((result) => [result, exact(runs.filter((run) => run.result === result).length)]);
  return [["points", exact(sweep.points.length)], ["runs", exact(runs.length)], ...results.filter(([, count]) => count !== "0")];
}

/** @type {() => Element} */
function makeStageTable() {
  const names = [...new Set(runs.flatMap((run) => run.stages.map((stage) => stage.name)))];
  const rows = sweep.points.flatMap((point) => {
    const stages = point.runs.filter(isValidRun).flatMap((run) => run.stages);
    /** @type {(subset: Run["stages"]) => number} */
    const sumCpuSeconds = (subset) => sum(subset.map((stage) => stage.cpu_seconds));
    const shares = names.map((name) => {
      const matching = stages.filter((stage) => stage.name === name);
      if (matching.length === 0) return "–";
      return percent(sumCpuSeconds(matching) / sumCpuSeconds(stages)) + (matching[0].nodes > 1 ? ` in ${matching[0].nodes} nodes` : "");
    });
    const median = point.figures.cpu_seconds?.median;
    return median === undefined ? [] : [[point.label, formatSeconds(median), ...shares]];
  });
  return table(["point", "CPU time", ...names], rows);
}

/** @type {() => Element} */
function makeRunTable() {
  /** @type {[string, Metric, (value: number) => string][]} */
  const columns = [["time", "seconds", formatSeconds], ["rows a second", "rows_a_second", rounded], ["late", "late", exact],
                   ["99th percentile", "p99_ms", duration], ["worst", "worst_ms", duration]];
  const rows = sweep.points.flatMap((point) => point.runs.map((run) => [
    point.label,
    html("a", {href: `${run.folder}/${run.figures ? "report.html" : "run.log"}`}, run.folder),
    html("span", {class: resultClasses[run.result]}, run.cause ? `${run.result}: ${run.cause}` : run.result),
    ...columns.map(([, metric, format]) => (run.figures ? format(run.figures[metric]) : "–")),
  ]));
  return table(["point", "run", "result", ...columns.map(([heading]) => heading)], rows);
}

const headline = `Sweep of ${sweep.axes.map((axis) => axis.name).join(" × ")}`;
document.title = `Braid: ${headline}`;
fill("machine", [machineOf(sweep)]);
fill("verdict", [headline], {class: sweep.status === "complete" ? "" : "warn"});
fill("explanation", [formatExplanation()]);
fill("figures", terms(getRunCounts(), {class: "card"}));
fill("against", [`Against ${sweep.axes[findMainAxis(sweep)].name}`]);
if (sweep.axes.length > 1) fill("series", makeLegendKeys([...groupIntoSeries(sweep).keys()]));
fill("measures", [makeMetricChart(sweep, "time", "seconds", formatSeconds), makeMetricChart(sweep, "rows a second", "rows_a_second", rounded),
                  makeMetricChart(sweep, "worst response", "worst_ms", duration)]);
fill("points", makeLegendKeys(sweep.points.map((point) => point.label)));
fill("minutes", [makeMinutesChart(sweep)]);
fill("stages", [makeStageTable()]);
fill("runs", [makeRunTable()]);
fill("record", terms(provenanceRecord(sweep)));
