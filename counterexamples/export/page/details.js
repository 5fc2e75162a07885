// What happens at a stop, and the lines of the model that it runs.
"use strict";

/**
 * @param {string} title
 * @param {string[]} lines
 */
function callouts(title, lines) {
  const shown = lines.map((line) => element("div", "", line));
  return lines.length === 0 ? [] : [element("div", "callout", element("strong", "", title), ...shown)];
}

/**
 * @param {HeldCopy} copy
 * @param {number} moment
 */
function heldText(copy, moment) {
  const name = story.slots[copy.slot].variable + valueAt(copy.slot, moment).keys;
  return `${story.lanes[copy.lane]} still works with an old copy of ${name}.`;
}

/** @param {Stop} stop */
function stepsDetails(stop) {
  const lines = stop.line ? [stop.line] : stepsIn(stop).map((step) => step.line);
  const told = lines.flatMap((line) => [
    element("h2", "", `${numberOf(line)}. `, ...(line.lane === null ? ["Time passes"] : actorOf(line))),
    ...clausesOf(line),
  ]);
  const reads = stepsIn(stop).flatMap((step) => step.staleReads.map((read) => read.text));
  const held = story.steps[stop.to - 1].held.map((copy) => heldText(copy, stop.to));
  // The callouts come right under the heading, where a small panel shows them.
  told.splice(1, 0, ...callouts("Stale read", reads), ...callouts("Stale copy", reads.length > 0 ? [] : held));
  told[0].append(" ", ...badgesOf(stop));
  return told;
}

function failureDetails() {
  const { summary, details } = story.failure;
  return [element("h2", "broken", summary), ...details.map((text) => element("div", "note", text))];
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
    step: stepsDetails,
    fold: stepsDetails,
  };
  byId("now").replaceChildren();
  details[stop.kind](stop).forEach((part) => byId("now").append(part));
  byId("now").scrollTop = 0;
}

/**
 * @param {Source} source
 * @param {number[]} marked
 */
function excerpt(source, marked) {
  const context = 3;
  const numbers = Object.keys(source.lines).map(Number);
  const near = numbers.filter((number) => marked.some((line) => Math.abs(line - number) <= context));
  const listing = element("div", "listing", element("h3", "", `${source.name}:${marked[0]}`));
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
  const sources = [...new Set(places.map((place) => place.source))];
  byId("source").replaceChildren(
    ...sources.map((source) => {
      const lines = places.filter((place) => place.source === source).map((place) => place.line);
      return excerpt(story.sources[source], [...new Set(lines)]);
    }),
  );
  reveal(byId("source"), ".marked");
}
