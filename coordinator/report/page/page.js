/** @type {RunReport} */
const report = pageData();
const outputs = Object.values(report.outputs);
const missedDeadlineCount = sum(outputs.map((output) => output.late));
const hasDeadline = outputs.some((output) => output.deadline_ms > 0);
const timedRowCount = sum(outputs.flatMap((output) => output.minutes.map((minute) => minute.rows)));

/** @type {() => string[]} */
function getRunVerdict() {
  const missed = `${counted(missedDeadlineCount, "answer")} missed ${missedDeadlineCount === 1 ? "its" : "their"} deadline`;
  if (report.status === "failed") return ["bad", "The run failed"];
  if (report.status === "stopped") {
    const verdict = report.drained ? "Stopped and drained" : "Stopped before the end of its input";
    return ["warn", missedDeadlineCount > 0 ? `${verdict}; ${missed}` : verdict];
  }
  if (missedDeadlineCount > 0) return ["bad", `Complete, but ${missed}`];
  if (!hasDeadline) return ["good", "Complete"];
  return timedRowCount > 0 ? ["good", "Complete, and every answer met its deadline"] : ["warn", "Complete, with no answers to time"];
}

/** @type {() => string[]} */
function getVerdict() {
  const [runTone, runVerdict] = getRunVerdict();
  const lateCount = sum(report.late_rows.map((late) => late.rows));
  if (lateCount === 0) return [runTone, runVerdict];
  return ["bad", `${counted(lateCount, "late row")} ${lateCount === 1 ? "is" : "are"} missing from the results. ${runVerdict}`];
}

/** @type {() => string[]} */
function describeSideOutputs() {
  /** @type {(late: SideOutput) => string} */
  const describeRemedy = (late) => (late.required_lateness
    ? `"lateness: ${late.required_lateness}" would have kept ${late.rows === 1 ? "it" : "them"}.`
    : "The longest delay is over ten years, which no lateness covers.");
  return [
    ...report.late_rows.map((late) => `${late.stage} had ${counted(late.rows, "late row")}; see ${late.destination}. ${describeRemedy(late)}`),
    ...report.partial_results.map((partial) => `${partial.stage} had open windows; their partial results are in ${partial.destination}.`),
  ];
}

/** @type {() => string} */
function getExplanation() {
  if (report.failure) return report.failure;
  const pace = report.pace === 0 ? "Unpaced" : report.pace === 1 ? "Paced in real time" : `Paced at ${report.pace} times real time`;
  const from = report.pace > 0 && report.pace_from > 0 ? ` from minute ${report.pace_from}, and fast-forwarded until then` : "";
  const copies = report.multiply > 1 ? ` Each input row was multiplied by ${exact(report.multiply)}.` : "";
  return `${pace}${from}.${copies} This page shows when the answers came, not whether they are right.`;
}

/** @type {() => string[][]} */
function getSummaryMetrics() {
  const throughput = report.seconds > 0 ? report.rows_in / report.seconds : 0;
  /** @type {(key: "p99" | "max") => string} */
  const worst = (key) => (timedRowCount > 0 ? duration(largest(outputs.map((output) => output.response_ms[key]))) : "–");
  return [
    ["rows in", rounded(report.rows_in)],
    ["answers out", rounded(sum(outputs.map((output) => output.rows)))],
    ["wall-clock time", duration(report.seconds * 1000)],
    ["mean rows a second", rounded(throughput)],
    ["highest 99th percentile", worst("p99")],
    ["worst response", worst("max")],
  ];
}

/** @type {() => Element} */
function createNodeTable() {
  /** @type {Record<string, (node: RunNode) => string>} */
  const columns = {
    "node": (node) => node.name,
    "does": (node) => node.verb,
    "host": (node) => node.host,
    "rows in": (node) => exact(node.rows_in),
    "rows out": (node) => exact(node.rows_out),
    "busy": (node) => percent(node.busy),
    "awaiting input": (node) => percent(node.awaiting_input),
    "held back": (node) => percent(node.awaiting_credit),
    "CPU time": (node) => duration(node.cpu_seconds * 1000),
    "peak memory": (node) => megabytes(node.peak_rss_bytes),
  };
  return table(Object.keys(columns), report.nodes.map((node) => Object.values(columns).map((cell) => cell(node))));
}

/** @type {() => string[][]} */
function getRunDetails() {
  /** @type {(name: string) => string} */
  const formatLabel = (name) => name.replaceAll("_", " ");
  const parameters = Object.entries(report.parameters).filter(([, value]) => value !== null);
  return [
    ...provenanceRecord(report),
    ["parameters", parameters.map(([name, value]) => quoted(`${name}=${value}`)).join(" ")],
    ...report.inputs.map((file) => ["input", `${file.path}\n${exact(file.bytes)} bytes, xxh3 ${file.xxh3}`]),
    ...Object.entries(report.facts).map(([name, value]) => [formatLabel(name), value]),
    ...Object.entries(report.counters).map(([name, count]) => [formatLabel(name), exact(count)]),
  ];
}

const [tone, headline] = getVerdict();
const busiest = report.nodes.reduce((most, node) => (node.busy > (most?.busy ?? 0) ? node : most),
                                    /** @type {RunNode | null} */ (null));
document.title = `Braid: ${headline}`;
fill("machine", [machineOf(report)]);
fill("verdict", [headline], {class: tone});
fill("explanation", [[...describeSideOutputs(), getExplanation()].join("\n")]);
fill("figures", terms(getSummaryMetrics(), {class: "card"}));
if (!hasDeadline) byId("deadline-legend").remove();
fill("charts", createCharts(report));
fill("topology", [drawTopology(report, busiest)]);
if (busiest) {
  fill("bottleneck", ["A bar is the share of the run that a node was busy. Busiest: ",
                      html("b", {class: "warn"}, `${busiest.name}, ${percent(busiest.busy)}`)]);
}
fill("nodes", [createNodeTable()]);
fill("record", terms(getRunDetails()));
