// The page's logic, without a browser: npm run check.

import assert from "node:assert/strict";
import { test } from "node:test";
import { classKeys } from "../../src/kotilo/review/static/hotkeys.js";
import { matches } from "../../src/kotilo/review/static/matching.js";
import { Selection } from "../../src/kotilo/review/static/selection.js";
import { Store } from "../../src/kotilo/review/static/store.js";
import { guidance, narrowness, probability, verdict } from "../../src/kotilo/review/static/words.js";

const CLASSES = ["Calanus nauplius", "Copepoda", "stage 4", "sp12"];

/** What Enter would give at once, with + before a new class. */
function entered(typed) {
  const { offers, chosen } = matches(typed, CLASSES, ["NA", "?"]);
  return chosen < 0 ? null : (offers[chosen].isNew ? "+" : "") + offers[chosen].name;
}

test("a whole new name is not taken for a longer old one", () => {
  assert.deepEqual(["Calanus", "nauplius", "stage 5", " Daphnia  magna"].map(entered), ["+Calanus", "+nauplius", "+stage 5", "+Daphnia magna"]);
});

test("an old name is found however it is capitalized or spaced", () => {
  assert.deepEqual(["copepoda", "Stage4", "COPEPODA."].map(entered), ["Copepoda", "stage 4", "Copepoda"]);
});

test("a part of a word, or a slip, waits for a choice", () => {
  assert.deepEqual(["cope", "sp1", "Copepodda", "Copepdoa", ""].map(entered), Array(5).fill(null));
  const { close, offers } = matches("Copepodda", CLASSES, []);
  assert.equal(close, "Copepoda");
  assert.deepEqual(offers, [{ name: "Copepoda", isNew: false }, { name: "Copepodda", isNew: true }]);
});

test("a word for a missing value is never offered", () => {
  const { offers, isRefused } = matches("NA", CLASSES, ["NA"]);
  assert.ok(isRefused && offers.every((offer) => !offer.isNew));
});

test("a digit gives the class of that name, and no other", () => {
  assert.deepEqual([...classKeys(["3", "egg", "1", "12"])], [["3", "3"], ["1", "1"], ["q", "egg"], ["e", "12"]]);
});

test("a new class leaves the others their keys", () => {
  assert.deepEqual([...classKeys(["larva", "beetle", "ant"])].slice(0, 2), [...classKeys(["larva", "beetle"])]);
});

const listed = (isGroup = false) => new Selection([["a", "b", "c"], ["d", "e"]].map((keys) => ({ keys, isGroup })));

test("looking at one and ticking two selects two", () => {
  const selection = listed();
  selection.lookAt("a");
  assert.deepEqual(selection.targets, ["a"]);
  for (const key of "bd") selection.toggle(key);
  assert.deepEqual(selection.targets, ["b", "d"]);
});

test("a group comes ticked, and one that is unticked is asked for next", () => {
  const selection = listed(true);
  selection.offerGroup(() => true);
  selection.toggle("a");
  assert.deepEqual([selection.targets, selection.cursor], [["b", "c"], "b"]);
  selection.advance(["b", "c"], () => true);
  assert.deepEqual(selection.targets, ["d", "e"]);
  selection.advance(["d", "e"], (key) => key === "a");
  assert.deepEqual(selection.targets, ["a"]);
});

test("ticking outside an offered group lets the group go", () => {
  const selection = listed(true);
  selection.offerGroup(() => true);
  selection.toggle("e");
  assert.deepEqual(selection.targets, ["e"]);
});

test("Shift selects from where the frame was", () => {
  const selection = listed();
  selection.moveTo(3);
  selection.moveTo(1, true);
  assert.deepEqual(selection.targets, ["b", "c", "d"]);
});

/** A store whose requests are answered by hand. */
function waiting(kept = new Map()) {
  const asked = [];
  const request = (name, body) => new Promise((resolve, reject) => asked.push({ name, body, resolve, reject }));
  const memory = { getItem: (key) => kept.get(key) ?? null, setItem: (key, value) => kept.set(key, value) };
  const store = new Store(request, memory, { who: "Aino", batch: "june" });
  store.tiles.set("a", { key: "a", name: "", opinions: [] });
  const next = async () => (await new Promise(setTimeout), asked.shift());
  return { store, next, kept };
}
const done = (name) => ({ entries: ["entry"], tiles: [{ key: "a", name, opinions: [] }], refusals: [] });

test("an action goes where it began, whatever is shown by then", async () => {
  const { store, next } = waiting();
  const naming = store.naming(["a"], () => "egg");
  store.change({ batch: "july" });
  store.give(naming);
  const { body } = await next();
  assert.deepEqual([body.batch, body.answers, body.settles], ["june", [{ key: "a", was: "", name: "egg" }], false]);
});

test("a name that is not saved is not shown as given, and can be sent again", async () => {
  const { store, next } = waiting();
  const giving = store.give(store.naming(["a"], () => "egg"));
  assert.ok(store.sending.has("a"));
  (await next()).reject(new Error("The disk is full."));
  await giving;
  assert.deepEqual([store.nameOf("a"), store.faults.unsaved, store.canUndo], ["", "The disk is full.", false]);
  const again = store.retry();
  (await next()).resolve(done("egg"));
  await again;
  assert.deepEqual([store.nameOf("a"), store.unsaved], ["egg", []]);
});

test("undoing waits for the name, and outlasts a reload", async () => {
  const { store, next, kept } = waiting();
  store.give(store.naming(["a"], () => "egg"));
  store.undo();
  (await next()).resolve(done("egg"));
  assert.deepEqual((await next()).body.entries, ["entry"]);
  assert.ok(waiting(kept).store.canUndo);
});

test("the page says how much is left, in the right number", () => {
  const status = { stage: "draw", in_stage: 1, left: 1200, has_model: true, verdict: null };
  assert.equal(guidance(status)[0], "1 drawn specimen to name");
  assert.match(guidance(status)[1], /1,200 are left/);
  assert.deepEqual([probability(0.999), narrowness(null, status)], ["99%", ""]);
});

test("the counts are called exact only when every specimen is named", () => {
  assert.equal(narrowness(0, { named: 21, specimens: 48 }), "");
  assert.match(narrowness(0, { named: 48, specimens: 48 }), /exact/);
});

test("each figure of the verdict says which specimens it is about", () => {
  const found = { outcome: "undecided", right: 30, named: 40, among: 80, unchecked: 27, accuracy: 1, low: 0.8125, high: 1, wanted: 0.95, at_least: 0.9 };
  const said = (changes, specimens = 80) => verdict({ verdict: { ...found, ...changes }, has_model: true, specimens }).join(" ");
  assert.match(said({}), /30 of the 40 .* 27 specimens have only the model’s name.* none of them .*0 to 15.* all 80 specimens, 81.3% to 100%/);
  assert.match(said({ accuracy: 0.975 }, 90), /about 2 of them .* the 80 specimens that could be drawn/);
  assert.match(said({ favours_unsure: true }), /may do better on the rest/);
  assert.match(said({ unchecked: 0, low: 1 }), /named all 80 specimens\.$/);
});
