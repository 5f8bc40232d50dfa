const minutesPerDay = 1440;

// Returns `rows`, which are sorted by minute, without those that are further from the central 98% of the counted rows
// than a day, and than ten times the range of those.
/** @type {<Row extends Minute>(rows: Row[]) => Row[]} */
function removeOutliers(rows) {
  const total = sum(rows.map((row) => row.rows));
  let cumulative = 0;
  const central = rows.filter((row) => (cumulative += row.rows) > 0.01 * total && cumulative - row.rows < 0.99 * total);
  if (central.length === 0) return rows;
  const {min, max} = minuteRange(central);
  const margin = Math.max(10 * (max - min), minutesPerDay);
  return rows.filter((row) => row.minute >= min - margin && row.minute <= max + margin);
}

/** @type {(all: Minute[], shown: Minute[]) => string} */
function describeOutliers(all, shown) {
  const count = sum(all.map((row) => row.rows)) - sum(shown.map((row) => row.rows));
  return count > 0 ? ` · ${counted(count, "row")} outside the range` : "";
}

/** @type {(range: Span, timeAxis: TimeAxis) => Axis} */
function createTimeAxis(range, timeAxis) {
  if (!timeAxis.calendar) return minuteAxis(range);
  const length = range.max - range.min;
  const step = [1, 5, 15, 30, 60, 180, 360, 720].find((minutes) => length <= 4 * minutes) ??
               Math.ceil(length / 4 / minutesPerDay) * minutesPerDay;
  const first = Math.ceil(range.min / step) * step;
  const ticks = Array.from({length: Math.floor((range.max - first) / step) + 1}, (_, index) => first + index * step);
  /** @type {(minute: number) => string} */
  const formatMinute = (minute) => (new Date(minute * 60_000).toJSON() ?? "").slice(0, -8).replace("T", " ");
  /** @type {(minute: number) => string} */
  const formatTick = (minute) => (step < minutesPerDay ? formatMinute(minute).slice(-5) : formatMinute(minute).slice(0, -6));
  const title = {display: true, text: `UTC, from ${formatMinute(range.min)}`, color: colour("faint"), padding: 0};
  return {name: "UTC", scale: {...range, ...ticksAt(ticks), title}, format: formatTick, formatTooltip: formatMinute};
}
