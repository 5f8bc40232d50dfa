// All content is added through these functions, as text nodes and attribute values, so user input is never parsed as
// HTML.
/** @type {(node: Element, attributes: Attributes, children: Child[]) => Element} */
function populateElement(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  node.append(...children);
  return node;
}
/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} */
const html = (tag, attributes, ...children) => populateElement(document.createElement(tag), attributes, children);
/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} */
const svg = (tag, attributes, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (/** @type {string} */ id) => /** @type {Element} */ (document.getElementById(id));
/** @type {(id: string, children: Child[], attributes?: Attributes) => Element} */
const fill = (id, children, attributes = {}) => populateElement(byId(id), attributes, children);
const pageData = () => JSON.parse(byId("data").textContent ?? "");

/** @type {(pairs: string[][], attributes?: Attributes) => Element[]} */
const terms = (pairs, attributes = {}) =>
  pairs.map(([term, value]) => html("div", attributes, html("dt", {}, term), html("dd", {}, value)));

/** @type {(headings: string[], rows: Child[][]) => Element} */
function table(headings, rows) {
  /** @type {(tag: string, cells: Child[]) => Element} */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
/** @type {(numbers: number[]) => number} */
const largest = (numbers) => numbers.reduce((max, number) => Math.max(max, number), 0);

/** @type {(number: number) => string} */
const exact = (number) => number.toLocaleString("en");
/** @type {(number: number) => string} */
const rounded = (number) => number.toLocaleString("en", {notation: "compact", maximumSignificantDigits: 3});
/** @type {(number: number, noun: string) => string} */
const counted = (number, noun) => `${exact(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @type {(share: number) => string} */
const percent = (share) => `${Math.round(share * 100)}%`;
/** @type {(bytes: number) => string} */
const megabytes = (bytes) => `${exact(Math.round(bytes / 1e5) / 10)} MB`;
// Seconds are rounded up, so that a late row never looks on time.
/** @type {(ms: number) => string} */
const seconds = (ms) => exact(ms < 100_000 ? Math.ceil(ms / 10) / 100 : Math.ceil(ms / 1000));
/** @type {(ms: number) => string} */
const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${seconds(ms)} s`);
/** @type {(word: string) => string} */
const quoted = (word) => (/^[\w%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(source: Provenance) => string} */
const machineOf = ({hardware}) =>
  `${counted(hardware.cpus, "CPU")} · ${hardware.cpu_model} · ${Math.round(hardware.memory_bytes / 2 ** 30)} GiB`;
/** @type {(source: Provenance) => string[][]} */
const provenanceRecord = ({command, version, commit, hardware}) => [
  ["command", command.map(quoted).join(" ")],
  ["version", `${version} (${commit})`],
  ["system", `${hardware.host}, ${hardware.system}`],
];
