// The colours are those of sweep.css.
/** @type {(index: number) => string} */
const getSeriesColour = (index) => `series-${index % 8}`;
/** @type {(labels: string[]) => Element[]} */
const makeLegendKeys = (labels) => labels.map((label, index) => html("i", {style: `--key: var(--${getSeriesColour(index)})`}, label));

/** @type {(run: Run) => boolean} */
const isValidRun = (run) => run.result !== "wrong" && run.result !== "failed";
/** @type {(axis: GridAxis) => boolean} */
const isNumeric = (axis) => axis.values.every((value) => value !== "" && Number.isFinite(Number(value)));

// The index of the charts' x axis: the first numeric axis with several values.
/** @type {(sweep: Sweep) => number} */
const findMainAxis = (sweep) => Math.max(sweep.axes.findIndex((axis) => axis.values.length > 1 && isNumeric(axis)), 0);

// Points that differ only along the x axis form a series.
/** @type {(sweep: Sweep) => Map<string, GridPoint[]>} */
function groupIntoSeries(sweep) {
  const series = new Map();
  for (const point of sweep.points) {
    const settings = sweep.axes.map((axis, index) => `${axis.name}=${point.values[index]}`);
    const label = settings.filter((_, index) => index !== findMainAxis(sweep)).join(" ");
    series.set(label, [...(series.get(label) ?? []), point]);
  }
  return series;
}

// Numeric values are plotted to scale; other values are evenly spaced.
/** @type {(axis: GridAxis) => Axis & {getPosition: (value: string) => number}} */
function makeAxis(axis) {
  if (!isNumeric(axis) || axis.values.length === 1) {
    const scale = {min: -0.5, max: axis.values.length - 0.5, ...ticksAt([...axis.values.keys()])};
    const names = axis.values.map((value) => value.replace(/^.*\/(?=[^/]*\.yaml$)/, "") || "unset");
    return {name: axis.name, scale, format: (x) => names[x], getPosition: (value) => axis.values.indexOf(value)};
  }
  const numbers = axis.values.map(Number).sort((one, other) => one - other);
  const [min, max] = [numbers[0], largest(numbers)];
  const type = min > 0 && max >= 16 * min ? "logarithmic" : "linear";
  return {name: axis.name, scale: {type, min, max, ...ticksAt(numbers)}, format: exact, getPosition: Number};
}

/** @type {(sweep: Sweep, title: string, metric: Metric, format: (value: number) => string) => Element} */
function makeMetricChart(sweep, title, metric, format) {
  const axisIndex = findMainAxis(sweep);
  const x = makeAxis(sweep.axes[axisIndex]);
  const datasets = [...groupIntoSeries(sweep)].flatMap(([label, points], index) => {
    /** @type {(getValues: (point: GridPoint) => (number | undefined)[]) => Point[]} */
    const toChartPoints = (getValues) => points
      .flatMap((point) => getValues(point).flatMap((y) => (y === undefined ? [] : {x: x.getPosition(point.values[axisIndex]), y})))
      .sort((one, other) => one.x - other.x);
    const medians = toChartPoints((point) => [point.figures[metric]?.median]);
    const runs = toChartPoints((point) => point.runs.filter(isValidRun).map((run) => run.figures?.[metric]));
    return [line(`${label} median`, getSeriesColour(index), medians, {showLine: isNumeric(sweep.axes[axisIndex]), pointRadius: 4}),
            line(`${label} run`, getSeriesColour(index), runs, {showLine: false, pointRadius: 2, borderWidth: 0})];
  });
  return chartCard(title, [], plot(`${title} against ${x.name}`, datasets, x, {scale: {beginAtZero: true}, format}));
}

// The maximum over a point's runs. Failed runs are included, since they show where the system was overloaded.
/** @type {(point: GridPoint) => Point[]} */
function getWorstByMinute(point) {
  const worst = new Map();
  for (const {minute, worst_ms} of point.runs.flatMap((run) => run.minutes)) {
    worst.set(minute, Math.max(worst.get(minute) ?? 0, worst_ms));
  }
  return [...worst].map(([x, ms]) => ({x, y: Math.max(ms, 1), ms})).sort((one, other) => one.x - other.x);
}

/** @type {(sweep: Sweep) => Element} */
function makeMinutesChart(sweep) {
  const runs = sweep.points.flatMap((point) => point.runs);
  const minutes = runs.flatMap((run) => run.minutes);
  if (minutes.length === 0) return html("p", {class: "plot"}, "No response times were recorded");
  const datasets = sweep.points.map((point, index) => line(point.label, getSeriesColour(index), getWorstByMinute(point)));
  return responsePlot("Worst response in each minute", datasets, minuteRange(minutes),
                      largest(minutes.map((minute) => minute.worst_ms)), largest(runs.map((run) => run.deadline_ms)));
}
