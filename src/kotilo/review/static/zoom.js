// One photo, large. The gallery's keys go on working beneath it.

import { photo } from "./api.js";
import { byId, closesOnBackdrop, element, fill, percent } from "./dom.js";
import { data, likeliest, nameOf } from "./store.js";
import { view } from "./view.js";

const dialog = byId("zoom");
const stage = byId("stage");
let whole = false;

export const isOpen = () => dialog.open;

export function toggle(row) {
  if (dialog.open) return dialog.close();
  if (!data.sizes || row === undefined) return;
  dialog.showModal();
  dialog.focus();
  show(row);
}

export function toggleWhole(row) {
  whole = !whole;
  dialog.querySelector("[data-do=whole]").ariaPressed = String(whole);
  show(row);
}

export function show(row) {
  if (!dialog.open) return;
  if (row === undefined) return dialog.close();
  const [first] = likeliest(row);
  const name = nameOf(row) ? `✓ ${nameOf(row)}` : first && `${first.name} ${percent(first.probability)}`;
  fill(byId("zoom-title"), name, element("span", { className: "muted" }, data.ids[row]));
  const address = photo(row, { large: true, outline: view.outline, whole });
  if (byId("large").getAttribute("src") === address) return;
  // A fresh image, so that the last photo never stands under this one's name.
  fill(stage, element("img", { id: "large", alt: "This photo cannot be shown.", src: address }));
}

stage.addEventListener("click", (event) => {
  const box = stage.getBoundingClientRect();
  stage.classList.toggle("magnified");
  stage.scrollTo(
    ((event.x - box.left) / box.width) * stage.scrollWidth - box.width / 2,
    ((event.y - box.top) / box.height) * stage.scrollHeight - box.height / 2,
  );
});
dialog.addEventListener("close", () => stage.classList.remove("magnified"));
closesOnBackdrop(dialog);
