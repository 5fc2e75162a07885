// The lanes, and a row for each stop.
"use strict";

/**
 * @param {(from: number, to: number) => boolean} isOpen Whether the steps between two moments are told one by one.
 * @returns {Stop[]}
 */
function stopsOf(isOpen) {
  const end = story.steps.length;
  /** @type {Stop[]} */
  const stops = [{ kind: "start", from: 0, to: 0 }];
  /** @param {Line} line */
  const stopOf = (line) => /** @type {Stop} */ ({ kind: "step", from: line.from, to: line.to, line });
  /** @param {Stop} stop */
  const add = (stop) => {
    const parts = isOpen(stop.from, stop.to) ? stepsIn(stop).map((step) => stopOf(step.line)) : [stop];
    parts.forEach((part) => stops.push(part));
  };
  /** @param {number} to */
  const foldUpTo = (to) => {
    for (const stretchEnd of [Math.min(story.loopStart || 0, to), to]) {
      const from = stops[stops.length - 1].to;
      if (from < stretchEnd) {
        add({ kind: "fold", from, to: stretchEnd });
      }
    }
  };
  for (const line of story.outline) {
    foldUpTo(line.from);
    add(stopOf(line));
  }
  foldUpTo(end);
  return [...stops, { kind: "failure", from: end, to: end }];
}

/** The lanes always fit, so that nothing scrolls sideways. A container query would restyle every row at every step. */
function fitLanes() {
  const [margins, roomyCard, narrowest, widest, headingWidth] = [76, 390, 88, 220, 60];
  const timeline = byId("timeline");
  const room = timeline.clientWidth - margins;
  const lanes = story.lanes.length;
  const roomy = Math.min(Math.max((room - roomyCard) / Math.max(lanes - 1, 1), narrowest), widest);
  const pitch = Math.min(roomy, room / Math.max(lanes, 1));
  timeline.style.setProperty("--room", `${room}px`);
  timeline.style.setProperty("--pitch", `${pitch}px`);
  timeline.classList.toggle("crowded", pitch < headingWidth);
}

function drawLanes() {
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
  const lane = step.line.lane || 0;
  const writes = step.writesTo.map((target) => arrow(lane, target, ""));
  return step.copiesFrom === null ? writes : [...writes, arrow(step.copiesFrom, lane, "copy")];
}

/** @param {Step[]} steps */
function distinctArrows(steps) {
  const arrows = steps.flatMap(arrowsOf);
  return [...new Map(arrows.map((line) => [line.className + line.style.cssText, line])).values()];
}

/**
 * @param {Stop} stop
 * @param {Line} line
 */
function lineBody(stop, line) {
  const { lane } = line;
  const clauses = clausesOf(line);
  if (lane === null) {
    return element("div", "track", element("div", "wait", ...clauses));
  }
  const steps = stepsIn(stop).filter((step) => step.line.lane === lane);
  const card = element("div", "card", element("div", "heading", ...actorOf(line), ...badgesOf(stop)), ...clauses);
  card.classList.toggle("has-fault", steps.some((step) => step.faults.length > 0));
  card.classList.toggle("has-stale", readsStale(stop));
  card.classList.toggle("quiet", line.weight === "routine");
  const track = element("div", "track", ...distinctArrows(steps), element("div", "dot"), card);
  const partners = steps.flatMap((step) => [...step.writesTo, step.copiesFrom || 0]);
  track.classList.toggle("below-arrow", partners.some((other) => other > lane));
  return inLane(track, lane);
}

/** @param {Step[]} steps */
function foldBody(steps) {
  const lanes = [...new Set(steps.flatMap(({ line }) => (line.lane === null ? [] : [line.lane])))];
  const refreshes = steps.every((step) => step.copiesFrom !== null);
  const label = counted(steps.length, refreshes ? "cache update" : "routine step");
  const dots = lanes.map((lane) => inLane(element("div", "dot"), lane));
  const track = element("div", "track", ...distinctArrows(steps), ...dots, element("button", "unfold", `▸ ${label}`));
  return inLane(track, Math.max(0, ...lanes));
}

function failureBody() {
  const lines = story.failure.details.map((line) => element("div", "note", line));
  return element("div", "track", element("div", "verdict", element("strong", "", story.failure.summary), ...lines));
}

function startBody() {
  const opening = [element("span", "who", "At the start"), element("span", "note", story.start)];
  return element("div", "track", element("div", "opening", ...opening));
}

/** @param {Stop} stop */
function rowOf(stop) {
  const steps = stepsIn(stop);
  const gutter = element("div", "gutter");
  if (steps.length > 0) {
    gutter.append(numberOf(stop));
  }
  if (story.hasClock && (stop.kind === "start" || steps.some((step) => step.line.lane === null))) {
    gutter.append(element("div", "time", `t=${steps.length > 0 ? steps[steps.length - 1].clock : 0}`));
  }
  const bodies = {
    start: startBody,
    step: () => lineBody(stop, stop.line || steps[0].line),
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
