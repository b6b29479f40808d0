// One specimen in the gallery.

import { photo } from "./api.js";
import { element, fill, percent } from "./dom.js";
import { data, guessOf, isSending, likeliest, nameOf } from "./store.js";
import { view } from "./view.js";

// With `span`, the frame's side stands for that length in every picture.
export function picture(row, span) {
  const image = element("img", { alt: "", loading: "lazy", draggable: false });
  const frame = element("div", { className: "picture" }, image);
  image.onerror = () => frame.classList.add("missing");
  image.src = photo(row, { outline: view.outline });
  if (span && data.sizes[row]) image.style.scale = data.sizes[row] / span;
  else if (span) frame.classList.add("unscaled");
  return frame;
}

export function makeTile(row, span) {
  const face = data.sizes ? picture(row, span) : element("div", { className: "id" }, data.ids[row]);
  const tile = element(
    "div",
    { className: "tile", id: `row-${row}`, role: "option", title: data.ids[row] },
    face,
    element("span", { className: "tick" }),
    element("div", { className: "caption" }),
  );
  tile.dataset.row = row;
  caption(tile, row);
  return tile;
}

export function caption(tile, row) {
  const [first, second] = likeliest(row);
  const name = nameOf(row);
  const state = isSending(row) ? "saving" : name ? "named" : "open";
  const reason = data.own_reasons[row];
  let note = reason || (second ? `or ${second.name}` : "");
  if (name) note = name === guessOf(row) ? "confirmed" : "named";
  if (state === "saving") note = "saving…";
  tile.dataset.state = state;
  fill(
    tile.lastChild,
    element("span", { className: "name" }, name || first?.name || "no name"),
    !name && first && element("span", { className: "probability" }, percent(first.probability)),
    element("span", { className: reason && !name ? "note reason" : "note", title: data.reasons[row] }, note),
  );
}
