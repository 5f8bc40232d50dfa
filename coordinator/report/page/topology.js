const box = {width: 188, gapX: 56, gapY: 10, head: 27, foot: 7, pad: 11};

// Stages, each in the column after the last that feeds it. A database's shards follow the stages that query them.
/** @type {(report: RunReport) => Stage[]} */
function getStages(report) {
  const stages = new Map();
  for (const node of report.nodes) {
    if (!stages.has(node.stage)) stages.set(node.stage, {name: node.stage, verb: node.verb, nodes: [], sources: new Set()});
    stages.get(node.stage).nodes.push(node);
  }
  const queries = report.plan.nodes.map((node, from) => ({from, to: node.role.value.shard_node}));
  for (const {from, to} of [...report.plan.links, ...queries.filter((query) => Number.isInteger(query.to))]) {
    const [source, target] = [from, to].map((id) => stages.get(report.nodes[id].stage));
    // A link to a reader carries only control rows.
    if (source !== target && target.verb !== "read") target.sources.add(source);
  }
  /** @type {(stage: Stage) => number} */
  const getColumn = (stage) => (stage.column ??= largest([...stage.sources].map((source) => getColumn(source) + 1)));
  stages.forEach(getColumn);
  return [...stages.values()];
}

// A stage of many nodes gets thin bars without names.
/** @type {(stage: Stage) => number} */
const getBarPitch = (stage) => (stage.nodes.length <= 8 ? 16 : Math.max(128 / stage.nodes.length, 1));
/** @type {(stage: Stage) => number} */
const getHeight = (stage) => box.head + stage.nodes.length * getBarPitch(stage) + box.foot;

// Positions each column's stages as close to their sources' height as possible without overlap.
/** @type {(stages: Stage[]) => void} */
function layOutStages(stages) {
  /** @type {(stage: Stage) => number} */
  const getCenterY = (stage) => stage.y + getHeight(stage) / 2;
  /** @type {(stage: Stage) => number} */
  const getTargetY = (stage) => sum([...stage.sources].map(getCenterY)) / Math.max(stage.sources.size, 1);
  /** @type {(stage: Stage) => number} */
  const hasConsumers = (stage) => Number(stages.some((other) => other.sources.has(stage)));
  for (let column = 0; stages.some((stage) => stage.column === column); ++column) {
    const columnStages = stages.filter((stage) => stage.column === column);
    columnStages.sort((one, other) => getTargetY(one) - getTargetY(other) || hasConsumers(one) - hasConsumers(other));
    let y = 0;
    for (const stage of columnStages) {
      Object.assign(stage, {x: column * (box.width + box.gapX), y});
      y += getHeight(stage) + box.gapY;
    }
    const shift = sum(columnStages.map((stage) => getTargetY(stage) - getCenterY(stage))) / columnStages.length;
    for (const stage of columnStages) stage.y += shift;
  }
  const top = Math.min(...stages.map((stage) => stage.y));
  for (const stage of stages) stage.y -= top;
}

/** @type {(source: Stage, target: Stage) => Element} */
function drawLink(source, target) {
  const [x1, y1] = [source.x + box.width, source.y + getHeight(source) / 2];
  const [x2, y2] = [target.x, target.y + getHeight(target) / 2];
  const bend = (x1 + x2) / 2;
  return svg("path", {d: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`, "stroke-width": 1.5});
}

/** @type {(node: RunNode, y: number, pitch: number, highlightClass: string) => Element} */
function drawNode(node, y, pitch, highlightClass) {
  const labelled = pitch === 16;
  const width = box.width - 2 * box.pad - (labelled ? 36 : 0);
  const bar = {x: box.pad, y: y + pitch / 4, height: pitch / 2, rx: pitch / 4};
  return svg("g", {},
    svg("title", {}, `${node.name}: busy ${percent(node.busy)}, ${counted(node.rows_in, "row")} in, ${exact(node.rows_out)} out`),
    svg("rect", {...bar, class: "track", width}),
    svg("rect", {...bar, class: `busy ${highlightClass}`, width: width * node.busy}),
    labelled ? svg("text", {class: "end", x: box.width - box.pad, y: y + 12}, percent(node.busy)) : "");
}

/** @type {(stage: Stage, busiest: RunNode | null) => Element} */
function drawStage(stage, busiest) {
  /** @type {(nodes: (RunNode | null)[]) => string} */
  const getHighlightClass = (nodes) => (nodes.includes(busiest) ? "busiest" : "");
  const pitch = getBarPitch(stage);
  const name = stage.name.length > 15 ? `${stage.name.slice(0, 14)}…` : stage.name;
  const typeLabel = stage.nodes.length > 1 ? `${stage.verb} ×${stage.nodes.length}` : stage.verb;
  return svg("g", {transform: `translate(${stage.x} ${stage.y})`},
    svg("title", {}, stage.name),
    svg("rect", {class: `stage ${getHighlightClass(stage.nodes)}`, width: box.width, height: getHeight(stage), rx: 8}),
    svg("text", {class: "name", x: box.pad, y: 20}, name),
    svg("text", {class: "end", x: box.width - box.pad, y: 20}, typeLabel),
    ...stage.nodes.map((node, i) => drawNode(node, box.head + i * pitch, pitch, getHighlightClass([node]))));
}

/** @type {(report: RunReport, busiest: RunNode | null) => Element} */
function drawTopology(report, busiest) {
  const stages = getStages(report);
  layOutStages(stages);
  const width = largest(stages.map((stage) => stage.x)) + box.width + 4;
  const height = largest(stages.map((stage) => stage.y + getHeight(stage))) + 4;
  return svg("svg", {viewBox: `-2 -2 ${width} ${height}`, style: `max-width: ${width}px`},
    ...stages.flatMap((stage) => [...stage.sources].map((source) => drawLink(source, stage))),
    ...stages.map((stage) => drawStage(stage, busiest)));
}
