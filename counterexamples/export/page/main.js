// Which stop is shown, and the keys, buttons and addresses that move it.
"use strict";

const view = {
  folded: true,
  /** @type {Set<number>} The steps whose fold, or line of several steps, has been opened. */
  opened: new Set(),
  /** @type {Stop[]} */
  stops: [],
  /** @type {HTMLElement[]} */
  rows: [],
  current: 0,
};

/** On a phone there is no room beside the timeline, so the panel goes under the current row. */
const isNarrow = matchMedia("(max-width: 900px)");
const panel = byId("panel");
const themeKey = "trawl-theme";

/**
 * A lone number always means that very step, so a fold has a range even if it holds just one.
 * @param {Stop} stop
 */
function addressOf(stop) {
  if (stop.kind === "fold" || stop.to - stop.from > 1) {
    return `#${stop.from + 1}-${stop.to}`;
  }
  return stop.kind === "failure" ? "#end" : `#${stop.to}`;
}

/** @param {string} address */
function stopAt(address) {
  const moment = parseInt(address.slice(1), 10) || 0;
  const found = address === "#end" ? -1 : view.stops.findIndex((stop) => stop.to >= moment);
  return found < 0 ? view.stops.length - 1 : found;
}

function placePanel() {
  if (isNarrow.matches) {
    view.rows[view.current].after(panel);
  } else if (panel.parentElement !== byId("timeline").parentElement) {
    byId("timeline").after(panel);
  }
}

/** @param {number} wanted A position among the stops. */
function show(wanted) {
  view.rows[view.current].removeAttribute("aria-current");
  view.current = Math.max(0, Math.min(wanted, view.stops.length - 1));
  const stop = view.stops[view.current];
  const row = view.rows[view.current];
  row.setAttribute("aria-current", "step");
  byId("position").textContent = `Step ${numberOf(stop)} of ${story.steps.length}`;
  byId("clock").textContent = `Clock ${stop.to === 0 ? 0 : story.steps[stop.to - 1].clock}`;
  placePanel();
  drawNow(stop);
  drawState(stop);
  drawSource(stop);
  if (stop.kind === "start" && isNarrow.matches) {
    window.scrollTo(0, 0);
    return;
  }
  if (isNarrow.matches) {
    panel.scrollIntoView({ block: "nearest" });
  }
  row.scrollIntoView({ block: "nearest" });
}

/** @param {number} wanted */
function go(wanted) {
  show(wanted);
  location.replace(addressOf(view.stops[view.current]));
}

function layOut() {
  const holdsOpened = (/** @type {number} */ from, /** @type {number} */ to) =>
    [...view.opened].some((step) => from < step && step <= to);
  view.stops = stopsOf((from, to) => !view.folded || holdsOpened(from, to));
  view.rows = drawTimeline(view.stops);
  view.current = 0;
  byId("timeline").after(panel);
  byId("routine").textContent = view.folded ? "All steps" : "Fold steps";
  fitLanes();
}

/**
 * Shows the stop with this address, and first unfolds the step if it has none of its own.
 * @param {string} address
 */
function visit(address) {
  if (/^#\d+$/.test(address) && addressOf(view.stops[stopAt(address)]) !== address) {
    view.opened.add(Number(address.slice(1)));
    layOut();
  }
  show(stopAt(address));
}

function toggleRoutine() {
  const address = addressOf(view.stops[view.current]);
  view.folded = !view.folded;
  view.opened.clear();
  layOut();
  go(stopAt(address));
}

function toggleState() {
  byId("inspect").setAttribute("aria-pressed", String(document.body.classList.toggle("inspecting")));
  show(view.current);
}

/**
 * A browser may refuse to store anything for a local file.
 * @param {(storage: Storage) => ?string | void} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch (refusal) {
    return null;
  }
}

function toggleTheme() {
  const isDark = document.documentElement.classList.toggle("dark");
  withStorage((storage) => storage.setItem(themeKey, isDark ? "dark" : "light"));
}

/** Goes round to the first after the last. */
function goToTrouble() {
  const troubled = [...view.stops.keys()].filter((position) => badgesOf(view.stops[position]).length > 0);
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
  if (target.classList.contains("unfold")) {
    visit(`#${view.stops[position].from + 1}`);
    go(view.current);
  } else if (position >= 0) {
    go(position);
  }
}

/** The reader's last choice, or else the system's. */
function setTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const chosen = withStorage((storage) => storage.getItem(themeKey));
    document.documentElement.classList.toggle("dark", chosen ? chosen === "dark" : prefersDark.matches);
  };
  prefersDark.addEventListener("change", follow);
  follow();
}

/** @param {Finding} finding */
function findingPreface({ blamed, details, fix }) {
  const quoted = blamed ? [element("span", "number", String(blamed.line)), element("span", "", blamed.text)] : [];
  return [
    ...(blamed ? [element("div", "line marked", ...quoted)] : []),
    ...details.map((text) => element("p", "note", text)),
    ...(fix ? [element("p", "note fix", element("strong", "", "Fix: "), fix)] : []),
  ];
}

function drawHeader() {
  const { finding } = story;
  document.title = `${story.title} · Trawl`;
  document.body.classList.toggle("mended", !story.isViolated);
  document.body.classList.toggle("warned", finding !== null && finding.severity === "warning");
  byId("severity").textContent = finding ? finding.severity : "";
  byId("title").textContent = story.title;
  byId("description").textContent = finding ? "" : story.description;
  byId("origin").textContent = story.origin + (story.given ? `, with ${story.given}` : "");
  const cause = story.cause ? [element("p", "note cause", story.cause)] : [];
  byId("preface").append(...(finding ? findingPreface(finding) : cause));
  byId("clock").hidden = !story.hasClock;
  byId("routine").hidden = story.outline.length === story.steps.length;
  byId("inspect").hidden = story.slots.length === 0;
}

function start() {
  setTheme();
  drawHeader();
  // Otherwise a reload goes back to where the page was scrolled, and not to its step.
  history.scrollRestoration = "manual";
  layOut();
  visit(location.hash);

  document.addEventListener("keydown", onKey);
  byId("rows").addEventListener("click", onRowClick);
  byId("previous").addEventListener("click", commands.arrowleft);
  byId("next").addEventListener("click", commands.arrowright);
  byId("routine").addEventListener("click", toggleRoutine);
  byId("theme").addEventListener("click", toggleTheme);
  byId("inspect").addEventListener("click", toggleState);
  window.addEventListener("resize", fitLanes);
  isNarrow.addEventListener("change", () => show(view.current));
  window.addEventListener("hashchange", () => {
    if (location.hash !== addressOf(view.stops[view.current])) {
      visit(location.hash);
    }
  });
}

start();
