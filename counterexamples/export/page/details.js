// What happens at a stop, and the lines of the model that it runs.
"use strict";

/** @param {StaleRead} read */
function staleReadLine(read) {
  const [name, cached, truth] = [read.name, read.cached, read.truth].map((text) => element("code", "", text));
  return element("div", "", name, " is ", cached, " in the cache, but really ", truth);
}

/**
 * @param {Step} step
 * @param {number} number
 */
function stepDetails(step, number) {
  const who = step.lane === null ? [] : [inLane(element("span", "who", story.lanes[step.lane]), step.lane), " "];
  const shown = [
    element("h2", "", `${number}. `, ...who, step.label),
    ...step.faults.map((fault) => element("span", "badge fault", `fault: ${fault}`)),
  ];
  if (readsStale(step)) {
    const declared = step.notes.filter((note) => note.startsWith(stalePrefix));
    const lines = declared.map((note) => element("div", "", note.slice(stalePrefix.length)));
    lines.push(...step.staleReads.map(staleReadLine));
    shown.push(element("div", "callout", element("strong", "", "Stale read"), ...lines));
  }
  const others = step.notes.filter((note) => !note.startsWith(stalePrefix));
  shown.push(...others.map((note) => element("div", "note", note)));
  if (step.lane !== null && step.notes.length + step.changes.length === 0) {
    shown.push(element("div", "default", "It changes no variable that is shown here."));
  }
  return shown;
}

function failureDetails() {
  const { summary, evidence, waiting, remarks } = story.failure;
  const lines = (/** @type {string[]} */ texts) => texts.map((text) => element("div", "note", text));
  const shown = [element("h2", "broken", summary), ...lines(evidence), ...lines(remarks)];
  if (waiting.length > 0) {
    shown.push(element("details", "", element("summary", "", "Why nothing has to happen"), ...lines(waiting)));
  }
  return shown;
}

function startDetails() {
  const length = counted(story.steps.length, "step");
  const hint = `This run has ${length}. Press → to follow it, or pick a step. It ends like this:`;
  const ending = element("div", "note broken", story.failure.summary);
  return [element("h2", "", "At the start"), element("div", "note", hint), ending];
}

/** @param {Stop} stop */
function drawNow(stop) {
  const details = {
    start: startDetails,
    failure: failureDetails,
    step: () => stepDetails(story.steps[stop.from], stop.to),
    fold: () => stepsIn(stop).flatMap((step, offset) => stepDetails(step, stop.from + offset + 1)),
  };
  byId("now").replaceChildren();
  details[stop.kind]().forEach((part) => byId("now").append(part));
}

/**
 * @param {Source} source
 * @param {number[]} marked
 */
function excerpt(source, marked) {
  const context = source.isLibrary ? 1 : 3;
  const numbers = Object.keys(source.lines).map(Number);
  const near = numbers.filter((number) => marked.some((line) => Math.abs(line - number) <= context));
  const name = `${source.name}:${marked[0]}${source.isLibrary ? " (in Trawl’s library)" : ""}`;
  const listing = element("div", "listing", element("h3", "", name));
  const indents = near.map((number) => source.lines[number].search(/\S/)).filter((indent) => indent >= 0);
  near.forEach((number, position) => {
    const text = source.lines[number].slice(Math.min(...indents));
    const line = element("div", "line", element("span", "number", String(number)), element("span", "", text));
    line.classList.toggle("marked", marked.includes(number));
    line.classList.toggle("after-gap", position > 0 && near[position - 1] + 1 < number);
    listing.append(line);
  });
  return listing;
}

/** @param {Stop} stop */
function drawSource(stop) {
  const places = stop.kind === "failure" ? story.failure.places : stepsIn(stop).flatMap((step) => step.places);
  // The user's own lines come before the library's.
  const isLibrary = (/** @type {number} */ source) => Number(story.sources[source].isLibrary);
  const sources = [...new Set(places.map((place) => place.source))].sort((a, b) => isLibrary(a) - isLibrary(b));
  byId("source").replaceChildren(
    ...sources.map((source) => {
      const lines = places.filter((place) => place.source === source).map((place) => place.line);
      return excerpt(story.sources[source], [...new Set(lines)]);
    }),
  );
  reveal(byId("source"), ".marked");
}
