// Which stop is shown, and the keys, buttons and addresses that move it.
"use strict";

const view = {
  folded: true,
  /** @type {Stop[]} */
  stops: [],
  /** @type {HTMLElement[]} */
  rows: [],
  current: 0,
};

/** @param {Stop} stop */
function addressOf(stop) {
  return stop.kind === "failure" ? "#end" : `#${stop.to}`;
}

/** @param {string} address */
function stopAt(address) {
  const moment = Number(address.slice(1)) || 0;
  const found = address === "#end" ? -1 : view.stops.findIndex((stop) => stop.to >= moment);
  return found < 0 ? view.stops.length - 1 : found;
}

/** @param {number} wanted A position among the stops. */
function show(wanted) {
  view.rows[view.current].removeAttribute("aria-current");
  view.current = Math.max(0, Math.min(wanted, view.stops.length - 1));
  const stop = view.stops[view.current];
  view.rows[view.current].setAttribute("aria-current", "step");
  byId("position").textContent = `Step ${stop.to} of ${story.steps.length}`;
  byId("clock").textContent = `Clock ${stop.to === 0 ? 0 : story.steps[stop.to - 1].clock}`;
  drawNow(stop);
  drawState(stop);
  drawSource(stop);
  view.rows[view.current].scrollIntoView({ block: "nearest" });
  const card = view.rows[view.current].querySelector(".card");
  if (card) {
    card.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** @param {number} wanted */
function go(wanted) {
  show(wanted);
  location.replace(addressOf(view.stops[view.current]));
}

/**
 * @param {boolean} folded
 * @param {string} address
 */
function layOut(folded, address) {
  view.folded = folded;
  view.stops = stopsOf(folded);
  view.rows = drawTimeline(view.stops);
  view.current = 0;
  byId("routine").textContent = `${folded ? "Show" : "Fold"} routine steps`;
  show(stopAt(address));
}

function toggleRoutine() {
  layOut(!view.folded, addressOf(view.stops[view.current]));
}

function toggleTheme() {
  document.documentElement.classList.toggle("dark");
}

/** Goes round to the first after the last. */
function goToTrouble() {
  const isTrouble = (/** @type {Step} */ step) => step.faults.length > 0 || readsStale(step);
  const troubled = [...view.stops.keys()].filter((position) => stepsIn(view.stops[position]).some(isTrouble));
  if (troubled.length > 0) {
    go(troubled.find((position) => position > view.current) || troubled[0]);
  }
}

/** @type {Record<string, () => void>} */
const commands = {
  arrowright: () => go(view.current + 1),
  arrowdown: () => go(view.current + 1),
  j: () => go(view.current + 1),
  arrowleft: () => go(view.current - 1),
  arrowup: () => go(view.current - 1),
  k: () => go(view.current - 1),
  home: () => go(0),
  end: () => go(view.stops.length - 1),
  s: goToTrouble,
  r: toggleRoutine,
  t: toggleTheme,
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const command = commands[event.key.toLowerCase()];
  if (command && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    command();
  }
}

/** @param {MouseEvent} event */
function onRowClick(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const position = view.rows.findIndex((row) => row.contains(target));
  if (position >= 0) {
    go(position);
  }
  if (target.classList.contains("unfold")) {
    toggleRoutine();
  }
}

function followSystemTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => document.documentElement.classList.toggle("dark", prefersDark.matches);
  prefersDark.addEventListener("change", follow);
  follow();
}

function start() {
  document.title = `${story.title} · Trawl`;
  document.body.classList.toggle("mended", !story.isViolated);
  byId("title").textContent = story.title;
  byId("description").textContent = story.description;
  byId("origin").textContent = story.origin + (story.given ? `, with ${story.given}` : "");
  byId("clock").hidden = !story.hasClock;
  byId("routine").hidden = !story.steps.some((step) => step.isRoutine);
  followSystemTheme();
  fitLanes();
  layOut(true, location.hash);

  document.addEventListener("keydown", onKey);
  byId("rows").addEventListener("click", onRowClick);
  byId("previous").addEventListener("click", commands.arrowleft);
  byId("next").addEventListener("click", commands.arrowright);
  byId("routine").addEventListener("click", toggleRoutine);
  byId("theme").addEventListener("click", toggleTheme);
  window.addEventListener("resize", fitLanes);
  window.addEventListener("hashchange", () => {
    if (stopAt(location.hash) !== view.current) {
      show(stopAt(location.hash));
    }
  });
}

start();
