/** @type {(name: string) => string} */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @type {(label: string, name: string, points: Point[], style?: object) => object} */
function line(label, name, points, style = {}) {
  const stroke = {borderColor: colour(name), backgroundColor: colour(name), borderWidth: 2, clip: false};
  return {label, data: points, ...stroke, pointRadius: points.length <= 30 ? 2 : 0, ...style};
}

// Returns the range of the rows' minutes, widened if there is only one minute.
/** @type {(rows: {minute: number}[]) => Span} */
function minuteRange(rows) {
  const max = rows.reduce((latest, row) => Math.max(latest, row.minute), rows[0]?.minute ?? 0);
  const min = rows.reduce((earliest, row) => Math.min(earliest, row.minute), max);
  return min < max ? {min, max} : {min: min === 0 ? 0 : min - 1, max: max + 1};
}

/** @type {(range: Span) => Axis} */
const minuteAxis = (range) => ({name: "minute", scale: range, format: String});

/** @type {(values: number[]) => object} */
const ticksAt = (values) => ({afterBuildTicks: (/** @type {{ticks: object[]}} */ axis) => (axis.ticks = values.map((value) => ({value})))});

/** @type {(description: string, datasets: object[], x: Axis, y: Axis) => Element} */
function plot(description, datasets, x, y) {
  const canvas = html("canvas", {role: "img", "aria-label": description});
  const grid = {color: colour("rule"), drawBorder: false, drawTicks: false};
  const ticks = {color: colour("faint"), padding: 6, font: {family: getComputedStyle(document.body).fontFamily, size: 11}};
  const options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: {mode: "nearest", axis: "x", intersect: false},
    scales: {
      x: {type: "linear", ...x.scale, grid: {...grid, display: false},
          ticks: {...ticks, precision: 0, maxTicksLimit: 7, maxRotation: 0, includeBounds: false, callback: x.format}},
      y: {...y.scale, grid, ticks: {...ticks, maxTicksLimit: 7, callback: y.format}},
    },
    plugins: {
      legend: {display: false},
      tooltip: {callbacks: {
        title: (/** @type {TooltipItem[]} */ [item]) => `${x.name} ${(x.formatTooltip ?? x.format)(item.raw.x)}`,
        label: (/** @type {TooltipItem} */ item) => `${item.dataset.label}: ${y.format(item.raw.ms ?? item.raw.y)}`,
      }},
    },
  };
  // A chart takes its size from the page, so it is created after its canvas is attached.
  queueMicrotask(() => new Chart(canvas, {type: "line", data: {datasets}, options}));
  return html("div", {class: "plot"}, canvas);
}

/** @type {(title: string, summary: Child[], body: Element) => Element} */
function chartCard(title, summary, body) {
  return html("figure", {class: "card"}, html("figcaption", {}, html("b", {}, title), html("span", {}, ...summary)), body);
}

// The scale is logarithmic, since a healthy run is thousands of times quicker than its deadline.
/** @type {(description: string, datasets: object[], minutes: Span, worstMs: number, deadlineMs: number, x?: Axis) => Element} */
function responsePlot(description, datasets, minutes, worstMs, deadlineMs, x = minuteAxis(minutes)) {
  const ends = [minutes.min, minutes.max].map((minute) => ({x: minute, y: deadlineMs}));
  const deadline = line("deadline", "bad", ends, {borderDash: [5, 4], borderWidth: 1.5, pointRadius: 0});
  const decades = Math.floor(Math.log10(Math.max(deadlineMs, worstMs, 1))) + 1;
  const powers = Array.from({length: decades + 1}, (_, power) => 10 ** power);
  const scale = {type: "logarithmic", min: 1, max: 10 ** decades, ...ticksAt(powers)};
  return plot(description, deadlineMs > 0 ? [...datasets, deadline] : datasets, x, {scale, format: duration});
}
