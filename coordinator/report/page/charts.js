/** @type {(name: string, output: Output, sharedRange: Span) => Element} */
function createResponseChart(name, output, sharedRange) {
  const rows = `${rounded(output.rows)} ${output.rows === 1 ? "row" : "rows"}`;
  if (output.minutes.length === 0) return chartCard(name, [rows], html("p", {class: "plot"}, "No response times were recorded"));

  const minutes = removeOutliers(output.minutes);
  const range = output.time_axis.calendar ? minuteRange(minutes) : sharedRange;
  /** @type {(key: "p99_ms" | "max_ms") => Point[]} */
  const points = (key) => minutes.map((row) => ({x: row.minute, y: Math.max(row[key], 1), ms: row[key]}));
  const datasets = [line("99th percentile", "p99", points("p99_ms")), line("worst", "worst", points("max_ms"))];
  /** @type {Child[]} */
  const summary = [`${rows} · p99 ${duration(output.response_ms.p99)} · worst ${duration(output.response_ms.max)}`];
  if (output.late > 0) summary.push(" · ", html("b", {class: "bad"}, `${exact(output.late)} missed the deadline`));
  summary.push(describeOutliers(output.minutes, minutes));
  return chartCard(name, summary,
                   responsePlot(`Response times of ${name}`, datasets, range, output.response_ms.max, output.deadline_ms,
                                createTimeAxis(range, output.time_axis)));
}

/** @type {(report: RunReport) => Element} */
function createInputChart(report) {
  if (report.rows_by_minute.length === 0) return chartCard("input rate", [], html("p", {class: "plot"}, "No input rate was recorded"));
  const minutes = removeOutliers(report.rows_by_minute);
  const points = minutes.map((row) => ({x: row.minute, y: row.rows / 60 / report.time_axis.bucket_minutes}));
  const paceFrom = report.pace > 0 ? report.pace_from : 0;
  /** @type {(label: string, name: string, part: Point[]) => object} */
  const area = (label, name, part) =>
    line(label, name, part, {fill: true, backgroundColor: `${colour(name)}30`, pointRadius: points.length > 1 ? 0 : 2});
  const datasets = [area("rows a second", "rate", points.filter((point) => paceFrom === 0 || point.x >= paceFrom))];
  if (paceFrom > 0) datasets.push(area("fast-forwarded", "link", points.filter((point) => point.x <= paceFrom)));
  const summary = `rows a second of event time · peak ${rounded(largest(points.map((point) => point.y)))}`;
  const x = createTimeAxis(minuteRange(minutes), report.time_axis);
  return chartCard("input rate", [summary, describeOutliers(report.rows_by_minute, minutes)],
                   plot("Input rate", datasets, x, {scale: {beginAtZero: true}, format: rounded}));
}

/** @type {(report: RunReport) => Element[]} */
function createCharts(report) {
  const numbered = Object.values(report.outputs).filter((output) => !output.time_axis.calendar);
  const range = minuteRange(numbered.flatMap((output) => removeOutliers(output.minutes)));
  /** @type {(output: Output) => number} */
  const order = (output) => report.plan.nodes.findIndex((node) => node.role.value.writer?.file === output.file);
  const outputs = Object.entries(report.outputs).sort(([, one], [, other]) => order(one) - order(other));
  return [...outputs.map(([name, output]) => createResponseChart(name, output, range)), createInputChart(report)];
}
