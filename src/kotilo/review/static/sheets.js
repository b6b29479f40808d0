// The small dialogs: who is naming, renaming classes, the counts, and the keys.

import { messageOf } from "./api.js";
import { button, byId, element, fill, kbd, redraw } from "./dom.js";
import { matches } from "./matching.js";
import * as words from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Store } from "./store.js" */

const { BUTTONS, KEYS, WORDS, number } = words;
export const sheet = byId("sheet", HTMLDialogElement);

/** @param {string} title @param {Child[]} content */
function open(title, ...content) {
  const close = button(BUTTONS.close[0], () => sheet.close(), "quiet");
  fill(sheet, element("div", { className: "bar" }, element("h2", { id: "sheet-title" }, title), close), ...content);
  if (!sheet.open) sheet.showModal();
}

/** @param {() => void} then @param {Child[]} content */
function form(then, ...content) {
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), then());
  return element("form", { className: "bar", onsubmit }, ...content);
}

/** @param {string[]} people @param {(who: string) => void} then */
export function askWho(people, then) {
  const field = element("input", { id: "who", placeholder: WORDS.whoField, maxLength: 100, required: true, pattern: ".*\\S.*" });
  const answer = (/** @type {string} */ who) => (sheet.close(), then(who.trim()));
  field.setAttribute("aria-label", WORDS.whoField);
  open(
    WORDS.whoTitle,
    element("p", { className: "muted" }, WORDS.whoWhy),
    form(() => answer(field.value), field, element("button", { className: "primary" }, WORDS.begin)),
    element("div", { className: "bar" }, ...people.slice(0, 8).map((who) => button(who, () => answer(who)))),
  );
  field.focus();
}

/** @param {Store} store @param {() => void} undo */
export function editClasses(store, undo, said = "") {
  const { classes, no_classes } = store.status;
  const advice = element("p", { className: "reason" }, said, said && button(BUTTONS.undo[0], () => (sheet.close(), undo()), "quiet"));
  const rows = [...classes].sort((a, b) => a.localeCompare(b)).map((old) => {
    const field = element("input", { value: old, maxLength: 200, required: true, spellcheck: false });
    const submit = element("button", { disabled: true }, WORDS.rename);
    field.setAttribute("aria-label", old);
    field.setAttribute("list", "known-classes");
    field.oninput = () => {
      const { offers, chosen, close, isRefused } = matches(field.value, classes.filter((name) => name !== old), no_classes);
      submit.textContent = chosen >= 0 && !offers[chosen].isNew ? WORDS.merge : WORDS.rename;
      submit.disabled = Boolean(isRefused) || [old, ""].includes(field.value.trim());
      advice.textContent = isRefused ? WORDS.noClass(field.value) : close ? WORDS.nearly(close) : "";
    };
    const rename = () =>
      store.rename(old, field.value).then(
        () => editClasses(store, undo, WORDS.renamed(old, field.value)),
        (error) => (advice.textContent = messageOf(error)),
      );
    return form(rename, field, submit);
  });
  const known = element("datalist", { id: "known-classes" }, ...classes.map((name) => new Option(name)));
  open(WORDS.classesTitle, element("p", { className: "muted" }, rows.length ? WORDS.classesHow : WORDS.noClasses), advice, ...rows, known);
}

export function showKeys() {
  open(WORDS.keysTitle, element("dl", {}, ...KEYS.flatMap(([key, does]) => [element("dt", {}, kbd(key)), element("dd", {}, does)])));
}

/** @param {Store} store */
export function showCounts(store) {
  open(WORDS.countsTitle, element("div", { className: "counts" }));
  drawCounts(store);
}

/** Fills in the counts wherever they are shown. @param {Store} store */
export function drawCounts(store) {
  const { counted, status } = store;
  const isStale = counted?.version !== status.version;
  for (const place of document.querySelectorAll(".counts")) {
    place.classList.toggle("stale", isStale);
    redraw(place, [counted, status.verdict], () => [...words.verdict(status).map((said) => element("p", {}, said)), ...counts(store)]);
  }
}

/** @param {Store} store @returns {Child[]} */
function counts(store) {
  if (!store.counted) return [element("p", { className: "muted" }, WORDS.counting)];
  const { samples, sample, counts, margin, agreements } = store.counted;
  const agreed = agreements.map((each) => element("p", {}, words.agreement(each)));
  if (!counts.length) return [...agreed, store.status.can_learn && element("p", { className: "muted" }, WORDS.noCounts)];
  const choice = element("select", { title: words.TITLES.sample }, ...samples.map((name) => new Option(name, name, false, name === sample)));
  choice.onchange = () => (store.countedSample = choice.value);
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = counts.map(({ name, count, low, high, named }) => row("td", [name, number(Math.round(count)), WORDS.interval(low, high), number(named)]));
  return [
    ...agreed,
    samples.length > 1 && element("label", {}, words.TITLES.sample, " ", choice),
    element("table", {}, row("th", WORDS.countColumns), ...rows),
    margin === null && element("p", { className: "muted" }, WORDS.noIntervals),
  ];
}
