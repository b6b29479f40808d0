// What is listed and how. It outlasts a reload of the tab.

import { data, guessOf, nameOf } from "./store.js";

const USUAL = { state: "asked", class: null, sample: null, outline: false, scale: false };
export const TILE_SIZES = [88, 110, 144, 184, 240];

export const view = { ...USUAL, size: innerWidth > 900 ? 2 : 1, ...JSON.parse(sessionStorage.getItem(location.pathname)) };

export function change(wishes) {
  Object.assign(view, wishes);
  sessionStorage.setItem(location.pathname, JSON.stringify(view));
}

export const classOf = (row) => nameOf(row) || guessOf(row);

// Those asked come first in their own order, and then the least sure.
function ordered() {
  const asked = new Set(data.asked);
  const sureness = (row) => data.probabilities[row][0] ?? 0;
  const rest = [...data.ids.keys()].filter((row) => !asked.has(row));
  return data.asked.concat(rest.sort((a, b) => sureness(a) - sureness(b)));
}

export function rowsInState() {
  const isInSample = (row) => view.sample === null || data.samples[row] === view.sample;
  const hasState = (row) => view.state === "all" || (nameOf(row) !== "") === (view.state === "named");
  return (view.state === "asked" ? data.asked : ordered()).filter((row) => hasState(row) && isInSample(row));
}

export function sections() {
  const rows = rowsInState().filter((row) => view.class === null || classOf(row) === view.class);
  if (view.state === "asked" && data.groups.length) {
    const listed = new Set(rows);
    return data.groups
      .map((group, place) => ({ title: `Group ${place + 1}`, rows: group.filter((row) => listed.has(row)), isGroup: true }))
      .filter((section) => section.rows.length);
  }
  const byClass = new Map(["", ...data.classes].map((name) => [name, []]));
  for (const row of rows) {
    if (!byClass.has(classOf(row))) byClass.set(classOf(row), []);
    byClass.get(classOf(row)).push(row);
  }
  return [...byClass].filter(([, own]) => own.length).map(([name, own]) => ({ title: name || "No suggestion", rows: own }));
}
