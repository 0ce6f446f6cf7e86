// @ts-check
"use strict";

/**
 * @typedef {{kind: string, namespace: string, name: string}} Key
 * @typedef {Key & {op: string, actor: string, reason: string, uncertain?: boolean, diff?: string}} Change
 * @typedef {{milliseconds: number, actor: string, sort: string, text: string, reason: string}} Line
 * @typedef {{subject: string, action: string, reason: string, error: ?string, advice: ?string}} Unfinished
 * @typedef {{title: string, runs: number, failures: {rule: string, faults: string[], story: Story}[]}} Findings
 * @typedef {{title: string, verdict: string, problems: string[], unfinished: Unfinished[], changes: Change[],
 *   timeline: Line[], destructive?: (Key & {hazard: string, reason: string})[], unverified?: Key[],
 *   gaps?: {missing: string, remedy: string}[], assumptions?: string[], notes?: string[], exploration?: ?Findings}} Story
 */

/** How many rows are drawn at a time, which keeps a large report quick. */
const PAGE = 200;
const LANE_HEIGHT = 26;

/**
 * Strings become text nodes, so nothing from a cluster is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {Key} key */
function nameOf(key) {
  return `${key.kind} ${key.namespace ? key.namespace + "/" : ""}${key.name}`;
}

/**
 * Draws the first rows, and more on request.
 * @template Item
 * @param {HTMLElement} holder @param {Item[]} items @param {(item: Item) => Node} draw
 */
function fill(holder, items, draw) {
  holder.append(...items.slice(0, PAGE).map(draw));
  if (items.length <= PAGE) return;
  const more = make("button", "", `Show more (${items.length - PAGE} left)`);
  more.onclick = () => {
    more.remove();
    fill(holder, items.slice(PAGE), draw);
  };
  holder.append(more);
}

/** @param {string} heading @param {string[] | undefined} items */
function list(heading, items) {
  if (!items?.length) return [];
  const holder = make("ul", "");
  fill(holder, items, (item) => make("li", "", item));
  return [make("h2", "", `${heading} (${items.length})`), holder];
}

/** @param {Line} line */
function describe(line) {
  return `${(line.milliseconds / 1000).toFixed(3)} s, ${line.actor}: ${line.text}${line.reason ? ` (${line.reason})` : ""}`;
}

/**
 * A lane per actor. Entries are spaced evenly, because hours of waiting and milliseconds of work alternate.
 * @param {Line[]} lines
 */
function timeline(lines) {
  const actors = [...new Set(lines.map((line) => line.actor))];
  const canvas = make("canvas", "");
  const caption = make("p", "caption faint", "Point at a mark, or use the arrow keys. Red lines are faults, and grey ones the user's steps.");
  let chosen = -1;
  const draw = () => {
    const pen = canvas.getContext("2d");
    if (!pen) return;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    /** @param {string} name */
    const colour = (name) => {
      canvas.style.color = `var(--${name})`;
      return getComputedStyle(canvas).color;
    };
    /** @type {Record<string, string>} */
    const colours = { step: colour("faint"), change: colour("mark"), request: colour("faint"), failure: colour("warn"), fault: colour("bad") };
    const slot = canvas.clientWidth / lines.length;
    const width = Math.min(10, Math.max(2, slot - 2));
    lines.forEach((line, at) => {
      const middle = (at + 0.5) * slot;
      const inset = at === chosen ? 1 : 7;
      pen.fillStyle = colours[line.sort];
      if (line.sort === "fault" || line.sort === "step") pen.fillRect(middle - 0.5, 0, 1, canvas.clientHeight);
      pen.fillRect(middle - width / 2, actors.indexOf(line.actor) * LANE_HEIGHT + inset, width, LANE_HEIGHT - 2 * inset);
    });
  };
  /** @param {number} at */
  const choose = (at) => {
    chosen = Math.max(0, Math.min(lines.length - 1, at));
    caption.textContent = describe(lines[chosen]);
    draw();
  };
  canvas.style.height = `${actors.length * LANE_HEIGHT}px`;
  canvas.tabIndex = 0;
  canvas.onpointermove = (event) => choose(Math.floor((event.offsetX / canvas.clientWidth) * lines.length));
  canvas.onkeydown = (event) => event.key.match(/^Arrow(Left|Right)$/) && choose(chosen + (event.key === "ArrowRight" ? 1 : -1));
  new ResizeObserver(draw).observe(canvas);
  const lanes = make("div", "lanes", make("div", "", ...actors.map((actor) => make("div", "lane", actor))), canvas);
  const faults = list("Faults", lines.filter((line) => line.sort === "fault").map(describe));
  return [make("h2", "", "Timeline"), lanes, caption, ...faults];
}

/** @param {Change} change */
function changeRow(change) {
  const why = `${change.actor}: ${change.reason}${change.uncertain ? "; uncertain, as it depends on a redacted value" : ""}`;
  const row = make("details", "change", make("summary", "", make("b", change.op, change.op), nameOf(change), " ", make("span", "faint", `(${why})`)));
  const drawDiff = () => {
    const diff = make("pre", "");
    for (const line of (change.diff ?? "").split("\n")) {
      diff.append(make("div", { "+": "added", "-": "removed", "@": "faint" }[line[0]] ?? "", line));
    }
    row.append(diff);
  };
  row.addEventListener("toggle", drawDiff, { once: true });
  return row;
}

/** @param {Change[]} changes */
function changeList(changes) {
  const [heading, rows, search] = [make("h2", ""), make("div", ""), make("input", "")];
  const op = make("select", "", ...["all", "create", "update", "delete"].map((name) => make("option", "", name)));
  search.placeholder = search.ariaLabel = "Filter by kind, name, actor or reason";
  op.ariaLabel = "Filter by operation";
  const searchable = changes.map((change) => `${nameOf(change)} ${change.actor} ${change.reason}`.toLowerCase());
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const shown = changes.filter((change, at) => ["all", change.op].includes(op.value) && words.every((word) => searchable[at].includes(word)));
    heading.textContent = `Changes (${shown.length} of ${changes.length})`;
    rows.replaceChildren();
    fill(rows, shown, changeRow);
  };
  search.oninput = op.onchange = filter;
  filter();
  return [heading, make("div", "filters", search, op), rows];
}

/** @param {Story} story @returns {Node[]} */
function drawStory(story) {
  return [
    make("div", `verdict ${story.verdict}`, story.verdict),
    ...list("Problems", story.problems),
    ...list("Unfinished", story.unfinished.map((item) => `${item.subject} has to ${item.action}: ${item.reason}`
      + (item.error ? `. Refused: ${item.error}` : "") + (item.advice ? `. Next step: ${item.advice}` : ""))),
    ...list("Missing", story.gaps?.map((gap) => `${gap.missing}: ${gap.remedy}`)),
    ...list("Destructive or disruptive", story.destructive?.map((item) => `${item.hazard}: ${nameOf(item)} (${item.reason})`)),
    ...timeline(story.timeline),
    ...changeList(story.changes),
    ...list("Made from redacted Secret values, so not fully checked", story.unverified?.map(nameOf)),
    ...list("Assumed", story.assumptions),
    ...list("About the dump", story.notes),
    ...(story.exploration ? [make("h1", "", "Under faults"), ...drawFindings(story.exploration)] : []),
  ];
}

/** @param {Findings} findings @returns {Node[]} */
function drawFindings({ runs, failures }) {
  return [
    make("div", `verdict ${failures.length ? "violation" : "converges"}`, `${failures.length} promises broken in ${runs} runs`),
    ...failures.flatMap((failure) => [make("h1", "", failure.rule), ...drawStory(failure.story)]),
  ];
}

/** @type {Story | Findings} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.title = report.title || document.title;
document.querySelector("main")?.append(make("h1", "", document.title), ...("runs" in report ? drawFindings(report) : drawStory(report)));
