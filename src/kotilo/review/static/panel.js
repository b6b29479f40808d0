// Beside the gallery: the chosen specimen, its likeliest classes, and its like.

import { ask } from "./api.js";
import { byId, element, fill, percent } from "./dom.js";
import { data, likeliest, nameOf } from "./store.js";
import { picture } from "./tile.js";
import { view } from "./view.js";

const PAUSE_MS = 60;
let timer;
let latest = 0;
let lastShown = "";

const heading = (text) => element("h2", {}, text);

export function showSpecimen(row, actions) {
  clearTimeout(timer);
  const turn = ++latest;
  if (row === undefined) {
    lastShown = "";
    for (const id of ["chosen", "likeliest", "ranges", "similar"]) fill(byId(id));
    return;
  }
  const shown = JSON.stringify([row, nameOf(row), data.round, view.outline]);
  if (shown !== lastShown) {
    showChosen(row, actions);
    showLikeliest(row, actions);
    // Until they come, the last specimen's would pass for this one's.
    for (const id of ["ranges", "similar"]) byId(id).classList.add("stale");
  }
  lastShown = shown;
  timer = setTimeout(async () => {
    const found = await ask(`specimen/${row}`).catch(() => null);
    if (!found || turn !== latest) return;
    showRanges(found.ranges);
    showSimilar(row, found.similar, actions);
    for (const id of ["ranges", "similar"]) byId(id).classList.remove("stale");
  }, PAUSE_MS);
}

function showChosen(row, actions) {
  const hint = element("span", { className: "hint" }, "Zoom ", element("kbd", {}, "Z"));
  fill(
    byId("chosen"),
    data.sizes && element("button", { className: "preview", onclick: actions.zoom }, picture(row), hint),
    element("p", { className: "id" }, data.ids[row]),
    nameOf(row) && element("p", { className: "given" }, `Named ${nameOf(row)}`),
    data.reasons[row] && element("p", { className: "reason" }, data.reasons[row]),
  );
}

function showLikeliest(row, actions) {
  const choices = likeliest(row).map(({ name, probability }, place) => {
    const choice = element(
      "button",
      { className: `choice class-${place}`, onclick: () => actions.nameAs(name) },
      element("kbd", {}, String(place + 1)),
      element("span", { className: "name" }, name),
      element("span", {}, percent(probability)),
    );
    choice.style.setProperty("--share", `${100 * probability}%`);
    return choice;
  });
  fill(byId("likeliest"), choices.length && heading("Likeliest classes"), ...choices);
}

function showSimilar(row, similar, actions) {
  const span = view.scale && data.sizes ? Math.max(...similar.map((other) => data.sizes[other] ?? 0)) : 0;
  const cards = similar.map((other) =>
    element(
      "button",
      { className: "card", title: `${data.ids[other]}. Press to give its name, ${nameOf(other)}.`, onclick: () => actions.nameAs(nameOf(other)) },
      data.sizes ? picture(other, span) : element("span", { className: "id" }, data.ids[other]),
      element("span", { className: "name" }, nameOf(other)),
    ),
  );
  fill(
    byId("similar"),
    heading("Similar, named by a person"),
    cards.length
      ? element("div", { className: "cards" }, ...cards)
      : element("p", { className: "muted" }, "They appear here as you give names."),
  );
}

function showRanges(ranges) {
  const order = ranges[0]?.classes.map(([name]) => name) ?? [];
  const keys = order.map((name, place) => element("span", { className: `key class-${place}` }, name));
  fill(
    byId("ranges"),
    ranges.length && heading("Its measurements among them"),
    ranges.length && element("p", { className: "legend" }, ...keys),
    ...ranges.map(strip),
    ranges.length && element("p", { className: "muted" }, "The black mark is this specimen. A bar holds half of a class, and its line 90%."),
  );
}

function strip({ variable, value, classes }) {
  const all = [value, ...classes.flatMap(([, quantiles]) => quantiles)];
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const at = (x) => (high > low ? (100 * (x - low)) / (high - low) : 50);
  const piece = (className, from, to) => {
    const made = element("i", { className });
    Object.assign(made.style, { left: `${at(from)}%`, width: `${at(to) - at(from)}%` });
    return made;
  };
  const short = (x) => String(Number(x.toPrecision(4)));
  const lanes = classes.map(([name, q], place) =>
    element(
      "div",
      { className: `lane class-${place}`, title: `${name}: ${short(q[0])} to ${short(q[4])}, median ${short(q[2])}` },
      piece("most", q[0], q[4]),
      piece("half", q[1], q[3]),
    ),
  );
  return element(
    "div",
    { className: "strip" },
    element("p", {}, element("span", { className: "name" }, variable), element("b", {}, short(value))),
    element("div", { className: "lanes" }, ...lanes, piece("own", value, value)),
  );
}
