// The lanes, and a row for each stop.
"use strict";

/**
 * @param {boolean} folded Whether each run of routine steps is one stop.
 * @returns {Stop[]}
 */
function stopsOf(folded) {
  const end = story.steps.length;
  /** @type {Stop[]} */
  const stops = [{ kind: "start", from: 0, to: 0 }];
  story.steps.forEach((step, from) => {
    const previous = stops[stops.length - 1];
    // The step that breaks the property is never routine to the reader.
    const folds = folded && step.isRoutine && (from + 1 < end || story.loopStart !== null);
    if (folds && previous.kind === "fold" && from !== story.loopStart) {
      previous.to = from + 1;
    } else {
      stops.push({ kind: folds ? "fold" : "step", from, to: from + 1 });
    }
  });
  return [...stops, { kind: "failure", from: end, to: end }];
}

/** A container query could do this, but it would restyle every row at every step. */
function fitLanes() {
  byId("timeline").style.setProperty("--width", `${byId("timeline").offsetWidth}px`);
}

function drawLanes() {
  byId("timeline").style.setProperty("--lanes", String(story.lanes.length));
  byId("lanes").replaceChildren(
    ...story.lanes.map((name, lane) => inLane(element("div", "lane", ...breakable(name)), lane)),
  );
  byId("rows").replaceChildren(...story.lanes.map((_, lane) => inLane(element("div", "lifeline"), lane)));
}

/**
 * @param {number} from
 * @param {number} to
 * @param {string} className
 */
function arrow(from, to, className) {
  const line = element("div", `arrow ${to < from ? "left" : "right"} ${className}`);
  line.style.setProperty("--first", String(Math.min(from, to)));
  line.style.setProperty("--span", String(Math.abs(to - from)));
  return line;
}

/** @param {Step} step */
function arrowsOf(step) {
  const lane = step.lane || 0;
  const writes = step.writesTo.map((target) => arrow(lane, target, ""));
  return step.copiesFrom === null ? writes : [...writes, arrow(step.copiesFrom, lane, "copy")];
}

/**
 * The few changes that a card has room for. Beside notes, those are only what the step does to other lanes.
 * @param {Step} step
 */
function mainChanges(step) {
  const most = 2;
  const longest = 80;
  const home = `${story.lanes[step.lane || 0].split("[")[0]}.`;
  const isForeign = (/** @type {string} */ change) => !change.replace("[", ".").startsWith(home);
  const foreign = step.writesTo.length > 0 ? step.changes.filter(isForeign) : [];
  const changes = foreign.length > 0 || step.notes.length > 0 ? foreign : step.changes;
  // Every write to an object changes its version, so that tells nothing.
  const isVersion = (/** @type {string} */ change) => change.includes(".version: ");
  const buriesNotes = (/** @type {string} */ change) => step.notes.length > 0 && change.length > longest;
  const telling = changes.filter((change) => !isVersion(change) && !buriesNotes(change));
  const rest = telling.length > most + 1 ? [`and ${telling.length - most} more`] : telling.slice(most);
  return [...telling.slice(0, most), ...rest];
}

/** @param {Step} step */
function stepCard(step) {
  const badges = step.faults.map((fault) => element("span", "badge fault", `fault: ${fault}`));
  if (readsStale(step)) {
    badges.push(element("span", "badge stale", "stale read"));
  }
  const card = element("div", "card", element("div", "heading", element("span", "action", step.label), ...badges));
  card.append(...step.notes.map((note) => element("div", "note", note)));
  card.append(...mainChanges(step).map((change) => element("div", "change", change)));
  card.classList.toggle("has-fault", step.faults.length > 0);
  card.classList.toggle("has-stale", readsStale(step));
  card.classList.toggle("quiet", step.isRoutine || card.children.length === 1);
  return card;
}

/** @param {Step} step */
function stepBody(step) {
  if (step.lane === null) {
    const changes = step.changes.map((change) => element("span", "change", change));
    return element("div", "track", element("div", "wait", step.label, ...changes));
  }
  const { lane } = step;
  const track = element("div", "track", ...arrowsOf(step), element("div", "dot"), stepCard(step));
  track.classList.toggle("below-arrow", [...step.writesTo, step.copiesFrom || 0].some((other) => other > lane));
  return inLane(track, lane);
}

/** @param {Step[]} steps */
function foldBody(steps) {
  const lanes = [...new Set(steps.map((step) => step.lane || 0))];
  const refreshes = steps.every((step) => step.copiesFrom !== null);
  const label = counted(steps.length, refreshes ? "cache update" : "routine step");
  const track = element("div", "track", ...lanes.map((lane) => inLane(element("div", "dot"), lane)));
  const sources = new Map(steps.map((step) => [`${step.copiesFrom} ${step.lane}`, step]));
  track.prepend(...[...sources.values()].flatMap(arrowsOf));
  track.append(element("button", "unfold", `▸ ${label}`));
  return inLane(track, Math.max(...lanes));
}

function failureBody() {
  const { summary, evidence, remarks } = story.failure;
  const lines = [...evidence, ...remarks].map((line) => element("div", "note", line));
  return element("div", "track", element("div", "verdict", element("strong", "", summary), ...lines));
}

function startBody() {
  const notes = story.initialNotes.map((note) => element("span", "note", note));
  return element("div", "track", element("div", "opening", element("span", "action", "At the start"), ...notes));
}

/** @param {Stop} stop */
function rowOf(stop) {
  const steps = stepsIn(stop);
  const gutter = element("div", "gutter");
  if (steps.length > 0) {
    gutter.append(steps.length > 1 ? `${stop.from + 1}–${stop.to}` : String(stop.to));
  }
  if (story.hasClock && (stop.kind === "start" || steps.some((step) => step.lane === null))) {
    gutter.append(element("div", "time", `t=${steps.length > 0 ? steps[0].clock : 0}`));
  }
  const bodies = {
    start: startBody,
    step: () => stepBody(steps[0]),
    fold: () => foldBody(steps),
    failure: failureBody,
  };
  const row = element("div", `row ${stop.kind}`, gutter, bodies[stop.kind]());
  row.classList.toggle("looping", story.loopStart !== null && steps.length > 0 && stop.from >= story.loopStart);
  return row;
}

/**
 * @param {Stop[]} stops
 * @returns {HTMLElement[]} The row of each stop.
 */
function drawTimeline(stops) {
  drawLanes();
  byId("rows").classList.toggle("long", stops.length > 200);
  const rows = stops.map(rowOf);
  rows.forEach((row) => byId("rows").append(row));
  const loop = rows.filter((row) => row.classList.contains("looping"));
  if (loop.length > 0) {
    const back = `↺ Back to step ${(story.loopStart || 0) + 1}`;
    loop[0].before(element("div", "loop-mark", element("span", "", "From here it repeats for ever")));
    loop[loop.length - 1].after(element("div", "loop-mark", element("span", "", back)));
  }
  return rows;
}
