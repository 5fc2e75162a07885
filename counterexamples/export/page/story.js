// The trace as trace_html.cpp writes it, and the helpers that the other scripts share.
// A moment is the state after that many steps: 0 is the start.
"use strict";

/**
 * @typedef {{source: number, line: number}} Place
 * @typedef {{name: string, isLibrary: boolean, lines: Record<number, string>}} Source
 * @typedef {{slot: number, name: string, cached: string, truth: string}} StaleRead
 * @typedef {[field: string, value: string, isDefault: boolean]} Part
 * @typedef {{since: number, keys: string, parts: Part[]}} Value
 *
 * @typedef {object} Slot A variable, or one cell of an array.
 * @property {string} variable
 * @property {string} owner The name of its lane.
 * @property {?number} truth In a cache, the slot that it is a copy of.
 * @property {Value[]} history
 *
 * @typedef {object} Step
 * @property {?number} lane Null when time passes.
 * @property {string} label
 * @property {number} clock
 * @property {boolean} isRoutine
 * @property {string[]} notes
 * @property {string[]} faults
 * @property {string[]} changes
 * @property {number[]} writesTo
 * @property {?number} copiesFrom
 * @property {StaleRead[]} staleReads
 * @property {Place[]} places
 *
 * @typedef {object} Failure
 * @property {string} summary
 * @property {string[]} evidence
 * @property {string[]} waiting
 * @property {string[]} remarks
 * @property {Place[]} places
 *
 * @typedef {object} Story
 * @property {string} title
 * @property {boolean} isViolated False for a trace that was replayed on a fixed model.
 * @property {string} description
 * @property {string} origin
 * @property {string} given
 * @property {boolean} hasClock
 * @property {string[]} lanes
 * @property {number} passiveLanes How many of the first lanes only hold state.
 * @property {string[]} initialNotes
 * @property {Step[]} steps
 * @property {?number} loopStart The moment to which the run returns.
 * @property {Failure} failure
 * @property {Slot[]} slots
 * @property {Source[]} sources
 *
 * @typedef {object} Stop Where stepping halts: the start, a step, a fold of routine steps, or the failure.
 * @property {"start" | "step" | "fold" | "failure"} kind
 * @property {number} from The moment before it.
 * @property {number} to The moment after it.
 */

/** @type {Story} */
const story = JSON.parse(byId("trace").textContent || "");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings become text nodes, so what users wrote is never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * A name that may wrap at its dots, brackets and capitals.
 * @param {string} name
 */
function breakable(name) {
  const words = name.split(/(?<=\.)|(?=\[)|(?<=[a-z])(?=[A-Z])/);
  return words.flatMap((word) => [word, document.createElement("wbr")]);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Puts an element in a lane, and in its colour.
 * @param {HTMLElement} target
 * @param {number} lane
 */
function inLane(target, lane) {
  // Blues, greens and purples only: red and amber mean faults and stale reads.
  const hues = [215, 160, 280, 190, 320, 110, 250];
  const isPassive = lane < story.passiveLanes;
  target.style.setProperty("--lane", String(lane));
  target.style.setProperty("--hue", String(hues[Math.max(lane - story.passiveLanes, 0) % hues.length]));
  target.style.setProperty("--saturation", isPassive ? "8%" : "65%");
  target.classList.add("coloured");
  return target;
}

/**
 * Scrolls a panel just far enough to show the first match, if there is one.
 * @param {HTMLElement} panel
 * @param {string} selector
 */
function reveal(panel, selector) {
  const match = panel.querySelector(selector);
  if (match) {
    match.scrollIntoView({ block: "nearest" });
  }
}

/** A note that begins so reports a stale read that no cache explains. */
const stalePrefix = "stale read: ";

/** @param {Step} step */
function readsStale(step) {
  return step.staleReads.length > 0 || step.notes.some((note) => note.startsWith(stalePrefix));
}

/** @param {Stop} stop */
function stepsIn(stop) {
  return story.steps.slice(stop.from, stop.to);
}
