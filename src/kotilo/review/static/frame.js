// All around the gallery: what to do, the lists, the notices, the classes' buttons and the end.

import { button, byId, element, kbd, redraw } from "./dom.js";
import { drawCounts } from "./sheets.js";
import * as words from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Page } from "./page.js" */
/** @import { View } from "./store.js" */

const { BUTTONS, SHOWN, TITLES, WORDS } = words;
/** @param {string} action @returns {NodeListOf<HTMLButtonElement>} */
const buttons = (action) => document.querySelectorAll(`[data-do=${action}]`);

export function label() {
  for (const [action, [text, key]] of Object.entries(BUTTONS)) for (const each of buttons(action)) each.append(text, kbd(key ?? ""));
  for (const [name, title] of Object.entries(TITLES)) {
    for (const each of document.querySelectorAll(`[data-do=${name}], #${name}`)) {
      each.setAttribute(each.matches("button") ? "title" : "aria-label", title);
    }
  }
  byId("headline").textContent = WORDS.loading;
}

/** @param {Page} page */
export function draw(page) {
  drawHeader(page);
  drawLists(page);
  drawNotices(page);
  drawButtons(page);
  drawEnd(page);
  drawCounts(page.store);
}

/** @param {Page} page */
function drawHeader({ store, gallery }) {
  const { status, counted, view } = store;
  const second = view.show === "second" && words.secondOpinion(gallery.selection.keys.filter(store.isOpen).length);
  const [headline, detail] = second || words.guidance(view.show === "conflicts" && status.conflicts ? { ...status, stage: "conflicts", in_stage: status.conflicts } : status);
  const texts = {
    headline: store.isWorking ? WORDS.working : headline,
    detail,
    margin: words.narrowness(counted?.margin ?? null, status),
    saved: words.saved(status, store.sending.size > 0),
  };
  for (const [id, text] of Object.entries(texts)) redraw(byId(id), text, () => [text]);
  byId("saved").dataset.state = store.unsaved.length ? "failed" : store.sending.size ? "saving" : "saved";
  Object.assign(byId("progress"), { max: (status.has_model || status.stage === "done" ? status.named + status.left : status.specimens) || 1, value: status.named });
  redraw(buttons("who")[0], store.who, () => [WORDS.namingAs(store.who)]);
  document.title = `${status.title} · kotilo`;
  document.body.classList.toggle("without-photos", !status.has_photos);
  document.body.classList.toggle("working", store.isWorking);
}

/** @param {Page} page */
function drawLists(page) {
  const { status, view } = page.store;
  const isFiltered = !["todo", "second", "conflicts"].includes(view.show);
  const inOrder = (/** @type {string[]} */ names) => [...names].sort(new Intl.Collator(undefined, { numeric: true }).compare);
  /** @param {string} id @param {keyof View} wish @param {[string | null, string][]} choices @param {boolean} isOffered */
  const offer = (id, wish, choices, isOffered) => {
    const list = byId(id, HTMLSelectElement);
    redraw(list, choices, () => choices.map(([value, text]) => new Option(text, value ?? "")));
    const place = choices.findIndex(([value]) => value === view[wish]);
    if (list.selectedIndex !== place) list.selectedIndex = place;
    list.hidden = !isOffered;
    list.onchange = () => page.turnTo({ [wish]: choices[list.selectedIndex][0] });
  };
  /** @param {string[]} names @returns {[string, string][]} */
  const each = (names) => names.map((name) => [name, name || WORDS.noSample]);
  offer("batch", "batch", status.batches.map((name) => [name, words.batch(name)]), status.batches.length > 1);
  offer("show", "show", Object.entries(SHOWN), true);
  offer("class", "name", [[null, WORDS.allClasses], ...each(inOrder(status.classes))], isFiltered);
  offer("sample", "sample", [[null, WORDS.allSamples], ...each(inOrder(status.samples))], isFiltered && status.samples.length > 1);
}

/** @param {Page} page */
function drawNotices(page) {
  const { store, actions } = page;
  const { status, faults, view } = store;
  const unsaved = store.unsaved.reduce((sum, { answers }) => sum + answers.length, 0);
  const hidden = ["todo", "second"].includes(view.show) ? 0 : status.left;
  const notes = status.notes.filter((note) => !page.dismissed.has(note));
  /** @param {string} className @param {Child[]} content */
  const notice = (className, ...content) => element("div", { className }, element("p", {}, content[0]), ...content.slice(1));
  const dismissing = (/** @type {() => unknown} */ then) => button(WORDS.dismiss, () => (then(), store.tell("change")), "quiet");
  redraw(byId("notices"), [unsaved, faults, status.trouble, status.unmeasured, hidden, notes], () => [
    unsaved && notice("failure", WORDS.unsaved(unsaved, faults.unsaved), button(WORDS.retry, actions.retry), dismissing(() => store.unsaved.splice(0))),
    !unsaved && faults.offline && notice("failure", faults.offline),
    status.trouble && notice("caution", WORDS.unwritten(status)),
    faults.notice && notice("caution passing", faults.notice, dismissing(() => (faults.notice = ""))),
    status.unmeasured && !status.remeasuring && notice("", WORDS.unmeasured(status.unmeasured), button(WORDS.measure, actions.refresh)),
    status.unmeasured && status.remeasuring && notice("", `${WORDS.unmeasured(status.unmeasured)} ${WORDS.remeasuring}`, element("pre", {}, status.remeasuring)),
    hidden && notice("", WORDS.elsewhere(hidden), button(WORDS.backToWork, () => page.turnTo({ show: "todo" }), "quiet")),
    notes.length && notice("", notes.join(" "), dismissing(() => notes.forEach((note) => page.dismissed.add(note)))),
  ]);
}

/** @param {Page} page */
function drawButtons(page) {
  const { store, gallery, zoom } = page;
  const { status, view } = store;
  const { targets, ticked } = gallery.selection;
  const some = targets.slice(0, 200);
  const shown = {
    deselect: ticked.size > 0,
    mend: status.can_mend,
    learn: status.can_learn,
    check: status.can_check && status.classes.length > 1,
    outline: status.has_outlines,
    scale: status.has_outlines,
  };
  const possible = {
    confirm: some.some((key) => store.tiles.get(key)?.choices.length),
    name: some.length,
    skip: some.some(store.isOpen),
    unname: some.some(store.nameOf),
    undo: store.canUndo,
    details: some.length,
    screen: some.length,
  };
  const pressed = { outline: view.outline, scale: view.scale, whole: zoom.isWhole };
  for (const [action, is] of Object.entries(shown)) for (const each of buttons(action)) each.hidden = !is;
  for (const [action, is] of Object.entries(possible)) for (const each of buttons(action)) each.disabled = !is;
  for (const [action, is] of Object.entries(pressed)) for (const each of buttons(action)) each.setAttribute("aria-pressed", String(is));
  for (const each of buttons("name")) each.classList.toggle("primary", !status.classes.length);
  redraw(buttons("deselect")[0], ticked.size, () => [WORDS.deselect(ticked.size), kbd(BUTTONS.deselect[1])]);
  redraw(byId("palette"), status.classes, () => status.classes.map((name) => button([kbd(page.keyOf(name)), name], () => page.nameAs(name))));
  byId("palette").hidden = !some.length;
}

/** @param {Page} page */
function drawEnd(page) {
  const { store, actions } = page;
  const { status, view } = store;
  const isOver = page.isListDone && !store.sending.size && ["todo", "second"].includes(view.show);
  const isEmpty = !page.gallery.selection.keys.length;
  const next = status.batches[status.batches.indexOf(status.batch) + 1];
  const state = [isOver && [view.show, status.stage, status.left, status.further, status.next_command, next], isEmpty];
  redraw(byId("end"), state, () => {
    if (!isOver) return [isEmpty && element("p", { className: "muted" }, WORDS.nothingListed)];
    const card = (/** @type {Child[]} */ ...content) => [element("div", { className: "closing" }, ...content)];
    const counts = element("div", { className: "counts" });
    if (view.show === "second") return card(counts, button(WORDS.backToWork, () => page.turnTo({ show: "todo" }), "primary"));
    if (status.left || status.stage === "learn") return card(button(WORDS.next, actions.goOn, "primary"));
    const offers = [
      status.further && button(WORDS.drawMore(status.further), actions.check),
      status.kind === "study" && button(WORDS.refresh, actions.refresh, status.stage === "train" ? "primary" : ""),
      next && button(WORDS.nextBatch(next), () => page.turnTo({ batch: next }), "primary"),
    ];
    const command = [element("p", {}, WORDS.command[status.kind]), element("pre", {}, status.next_command)];
    return card(counts, element("div", { className: "bar" }, ...offers), ...command);
  });
}
