// How far the work is, whether it is saved, and what has gone wrong.

import { ask } from "./api.js";
import { button, byId, count, element, fill, number } from "./dom.js";
import * as store from "./store.js";

const { data, faults } = store;
let passing = "";
let shownNotices = "";
let areNotesRead = false;

// Backticks mark commands and columns in kotilo's own sentences.
export const worded = (text) => text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));

export function say(text) {
  passing = text;
  showStatus();
}

export function showStatus() {
  byId("headline").textContent = data.standing.headline;
  fill(byId("detail"), ...worded(data.standing.detail));
  Object.assign(byId("progress"), { max: data.asked.length || 1, value: (data.asked.length || 1) - data.left });
  const [state, text] = saving();
  byId("saved").dataset.state = state;
  const sentence = `${number(store.namedCount())} of ${number(data.ids.length)} named · ${text}`;
  if (byId("saved").textContent !== sentence) byId("saved").textContent = sentence;
  showNotices();
}

function saving() {
  if (faults.unsaved.length) return ["failed", "not all saved"];
  if (store.isBusy()) return ["saving", "saving…"];
  if (data.is_written) return ["written", `all in ${data.file}`];
  return ["saved", data.trouble ? "saved, not yet in the file" : "saved"];
}

function showNotices() {
  const displaced = Object.entries(data.displaced).map(([row, name]) => [Number(row), name]);
  const notices = [];
  const add = (kind, text, actions = {}) => notices.push({ kind, text, actions });
  if (faults.unsaved.length) {
    const text = `Not saved: ${count(faults.unsaved.length, "name")}. ${faults.why}`;
    add("failure", text, { "Try again": store.retry, Discard: store.forgetUnsaved });
  } else if (faults.offline) {
    add("failure", faults.offline);
  }
  if (data.trouble) add("caution", `Your names are saved, but ${data.file} cannot be updated yet. ${data.trouble}`);
  if (faults.refused) {
    add("caution", `Left as shown: ${count(faults.refused, "specimen")}, changed meanwhile in another tab or in ${data.file}.`);
  }
  if (displaced.length) {
    const text = `An edit of ${data.file} replaced ${count(displaced.length, "name")} that you gave here, as of ${data.ids[displaced[0][0]]}.`;
    add("caution", text, {
      "Keep the file's": () => ask("dismiss", {}).finally(store.refresh),
      "Put mine back": () => store.give(displaced),
    });
  }
  if (passing) add("caution", passing, { OK: () => say("") });
  if (data.notes.length && !areNotesRead) {
    add("note", data.notes.join(" "), { OK: () => ((areNotesRead = true), showStatus()) });
  }
  // Drawing them again would take the focus from their buttons.
  const drawn = JSON.stringify([notices, displaced]);
  if (drawn === shownNotices) return;
  shownNotices = drawn;
  const draw = ({ kind, text, actions }) =>
    element("div", { className: kind }, element("p", {}, text), ...Object.entries(actions).map((each) => button(...each)));
  fill(byId("notices"), ...notices.map(draw));
}
