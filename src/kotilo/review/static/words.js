// All the words of the page. kotilo sends facts and figures, and words only what the terminal says too.

/** @import { Agreement, Judged, Section, Status, Tile } from "./types" */

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");
/** @param {number} n @param {string} one @param {string} many */
const plural = (n, one, many) => (n === 1 ? one : many).replace("#", number(n));
/** Never 100%, which no model can know. @param {number} share */
export const probability = (share) => `${Math.min(99, Math.round(100 * share))}%`;
/** @param {number} share */
const percent = (share) => `${Number((100 * share).toFixed(1))}%`;

/** @param {string} name */
export const batch = (name) => (name === "(training)" ? "Training labels" : name);

/** Each button's label, and the key that does the same. @satisfies {Record<string, [string, string?]>} */
export const BUTTONS = {
  confirm: ["Confirm", "Enter"],
  name: ["Name…", "N"],
  skip: ["Can’t tell", "X"],
  unname: ["Unname", "⌫"],
  undo: ["Undo", "U"],
  details: ["Look"],
  screen: ["Select the screen", "A"],
  deselect: ["Deselect", "Esc"],
  counts: ["Counts"],
  classes: ["Rename classes"],
  mend: ["Mend outlines"],
  learn: ["Learn", "L"],
  check: ["Check the rest", "C"],
  outline: ["Outlines", "O"],
  scale: ["Same scale", "S"],
  smaller: ["−"],
  larger: ["+"],
  help: ["?"],
  more: ["More"],
  previous: ["←"],
  next: ["→"],
  whole: ["Whole photo", "W"],
  close: ["Close", "Esc"],
};

export const TITLES = {
  smaller: "Smaller tiles",
  larger: "Larger tiles",
  help: "Keys",
  previous: "Previous",
  next: "Next",
  learn: "Learn from my names, and suggest again",
  batch: "Batch",
  show: "What to show",
  class: "Class",
  sample: "Sample",
  gallery: "Specimens",
  progress: "Progress",
};

export const SHOWN = {
  todo: "To do now",
  asked: "All that is to do",
  unnamed: "Not named",
  named: "Named",
  all: "All",
  conflicts: "Conflicts",
  second: "Second opinion",
};

export const KEYS = [
  ["← → ↑ ↓", "Move; with Shift, select a range"],
  ["Space", "Add to the selection, or take out"],
  ["A, G", "Select the screen, or all under this heading"],
  ["1, 2, 3…", "Name as the class whose button shows that key"],
  ["Enter", "Confirm the suggested names"],
  ["N, R, D", "Type a name; repeat the last; mark as debris"],
  ["X", "Pass over what you cannot tell"],
  ["⌫, U", "Take your name back; undo"],
  ["Z, O, S", "Zoom; outlines; the same scale for all"],
  ["+, −", "Larger or smaller tiles"],
  ["F, L", "Go to the lists at the top; learn from my names"],
];

export const TOOLS = {
  add: ["Add", "Click a specimen that has no outline, or drag around it."],
  remove: ["Remove", "Click an outline that is no specimen."],
  split: ["Split", "Click where specimens touch, or drag a line between them."],
  join: ["Join", "Click one piece of a specimen, and then the other."],
};

export const WORDS = {
  loading: "Loading…",
  working: "Working…",
  offline: "kotilo does not answer. If it was stopped, give its command again and open the new address.",
  outOfSight: "Nothing was named, as the chosen specimen was out of sight. It is shown now.",
  noSuggestion: "There is no suggestion to confirm. Press a class below, or Name… for another.",
  unsaved: (/** @type {number} */ n, /** @type {string} */ why) => `${plural(n, "Not saved: # name.", "Not saved: # names.")} ${why}`,
  unwritten: (/** @type {Status} */ { title, trouble }) => `Your names are safe, but ${title} is not up to date. ${trouble}`,
  retry: "Try again",
  dismiss: "Dismiss",
  elsewhere: (/** @type {number} */ n) => plural(n, "# specimen is still to do, and this list may hide it.", "# specimens are still to do, and this list may hide them."),
  backToWork: "Show what to do",
  unmeasured: (/** @type {number} */ n) => plural(n, "The outlines of # photo are mended, but not yet measured.", "The outlines of # photos are mended, but not yet measured."),
  remeasuring: "Stop kotilo with Ctrl-C, and give this command. It writes the file anew, with your names:",
  measure: "Measure them now",
  refresh: "Bring the study up to date",
  allClasses: "All classes",
  allSamples: "All samples",
  noSample: "(none)",
  nothingListed: "No specimen is in this list.",
  selectAll: "Select all",
  tick: "Select",
  deselect: (/** @type {number} */ n) => `Deselect ${number(n)}`,
  noPhoto: "no photo",
  notToScale: "not to scale",
  zoom: "Zoom",
  likeliest: "Likeliest classes",
  similar: "Similar, named by a person",
  ranges: "Its measurements",
  rangesKey: "The black mark is this specimen. A bar holds half of a class, and its line 90%.",
  blind: "No suggestion is shown for this one, so that your name is your own.",
  inConflict: "The names differ. Press the right one, or give another.",
  anonymous: "in the file",
  saving: "saving…",
  nameThem: (/** @type {number} */ n) => plural(n, "Name # specimen", "Name # specimens"),
  typeName: "Type a class, or a new one",
  newClass: "New class",
  didYouMean: (/** @type {string} */ name) => `Did you mean ${name}? Choose below.`,
  choose: "Choose one below.",
  nearly: (/** @type {string} */ name) => `That is nearly ${name}. To merge the two, type that.`,
  noClass: (/** @type {string} */ name) => `${name} cannot be a class, as files use it for a missing name. Try “unknown”.`,
  whoTitle: "Who is naming?",
  whoWhy: "Each name is kept with who gave it, so that two people’s names can be compared.",
  whoField: "Your name",
  begin: "Begin",
  namingAs: (/** @type {string} */ who) => (who ? `Naming as ${who}` : "Who is naming?"),
  classesTitle: "Rename or merge classes",
  classesHow: "Type a new name. Giving another class’s name merges the two. Undo takes either back.",
  noClasses: "There are no classes yet.",
  rename: "Rename",
  merge: "Merge",
  renamed: (/** @type {string} */ old, /** @type {string} */ name) => `${old} is now ${name}.`,
  keysTitle: "Keys",
  countsTitle: "Counts",
  countColumns: ["Class", "Count", "95% interval", "Named by hand"],
  interval: (/** @type {number | null} */ low, /** @type {number | null} */ high) => (low === null || high === null ? "–" : `${number(low)} to ${number(high)}`),
  noCounts: "There are no counts until the model has been checked, or every specimen has a name.",
  noIntervals: "The intervals come once 15 drawn specimens have your names.",
  counting: "Counting…",
  next: "Show the next ones",
  drawMore: (/** @type {number} */ n) => `Look at ${number(n)} more`,
  nextBatch: (/** @type {string} */ name) => `Go on to ${batch(name)}`,
  command: { predictions: "To write the counts into a file:", label: "To compare methods and save a model:", study: "To bring the counts, the report and the model up to date:" },
  photoOf: (/** @type {number} */ place, /** @type {number} */ photos, /** @type {number} */ n) => `photo ${number(place)} of ${number(photos)} · ${plural(n, "# outline", "# outlines")}`,
  done: "Done",
  closer: "Zoom in",
  further: "Zoom out",
};

/** @param {Status} status @param {boolean} isSaving */
export function saved({ named, specimens, is_written, kind, title }, isSaving) {
  const where = is_written && kind !== "study" ? `all in ${title}` : "saved";
  return `${number(named)} of ${number(specimens)} named · ${isSaving ? WORDS.saving : where}`;
}

/** @param {Section} section @param {number} place */
export function heading({ kind, name }, place) {
  return {
    class: name || "No suggestion",
    group: `Group ${place + 1}`,
    odd: `Unusual group ${place + 1}`,
    blind: "Without a suggestion",
    conflicts: "Names that differ",
    second: "Named by someone else",
  }[kind];
}

/** What stands under a specimen's name. @param {Tile} tile @param {string} who */
export function note({ name, who: giver, skipped, reason, taken_for, choices: [first, second] }, who) {
  if (name) return giver === who ? "named" : giver ? `named by ${giver}` : "named in the file";
  if (skipped) return "passed over";
  if (taken_for) return first?.probability === null ? `the models take it for ${taken_for}` : `the model said ${taken_for}`;
  return reason || (second ? `or ${second.name}` : "");
}

/** A headline, and what to do. @param {Status} status @returns {[string, string]} */
export function guidance(status) {
  const { stage, in_stage: n, left, specimens, named, verdict } = status;
  const then = left > n ? ` In all, ${number(left)} are left.` : "";
  const isRestLeft = !status.has_model && named < specimens;
  const isChecked = verdict?.outcome === "reached";
  /** @type {Record<Status["stage"], [string, string]>} */
  const said = {
    groups: [plural(n, "# specimen in a group to name", "# specimens in groups to name"), "Press Name… or a class for the selected group. First untick any that does not belong."],
    odd: [plural(n, "# unusual specimen to name", "# unusual specimens to name"), `They resemble each other, and may be a new species. Untick any that does not belong, and name the group.${then}`],
    draw: !status.has_model && !isChecked
      ? [`Checking the model: ${number(n)} to name`, "Press the class of the framed one. They were drawn by lot, so no suggestion is shown. A few more come until the check is decided."]
      : [plural(n, "# drawn specimen to name", "# drawn specimens to name"), `Press the class of the framed one. They were drawn by lot, so no suggestion is shown. You may stop at any time.${then}`],
    doubtful: [plural(n, "# doubtful specimen to check", "# doubtful specimens to check"), `Confirm the suggested name of the framed one, or press the right class.${then}`],
    labels: [plural(n, "# training label to check", "# training labels to check"), "The models doubt these. Confirm the label, or press the right class. Your own files are not changed."],
    teach: [plural(n, "# left in this round", "# left in this round"), `${verdict ? "The check showed that the model needs more names." : "These teach the model most."} Confirm the suggested name of the framed one, or press the right class.`],
    conflicts: [plural(n, "# conflict to settle", "# conflicts to settle"), "Two people gave different names. Press the right one, or give another."],
    learn: ["This round is done", "Go on to the next. The model learns from your names."],
    train: ["There are names enough for a model", "Bring the study up to date, and then check its model here."],
    done: isRestLeft && isChecked
      ? [plural(specimens - named, "The other one can be left to the model", "The other # can be left to the model"), "Each photo’s name is in the column “final” of your file."]
      : ["Nothing is left to look at", status.further ? "You can stop here, or look at more for narrower counts." : "You can stop here."],
  };
  return said[stage];
}

/** @param {number} left @returns {[string, string]} */
export function secondOpinion(left) {
  if (!left) return ["No second opinion is wanted now", "This list holds a sample of what other people have named."];
  return [plural(left, "# left for your second opinion", "# left for your second opinion"), "Press the class of the framed one. The other person’s names stay hidden."];
}

/** @param {number | null} margin @param {Status} status */
export function narrowness(margin, { named, specimens }) {
  if (margin === null) return "";
  if (named === specimens) return "Every specimen is named, so the counts are exact.";
  return margin ? `The large counts are now within about ±${Math.max(1, Math.round(100 * margin))}%.` : "";
}

/** What the draw has shown, in paragraphs. @param {Status} status @returns {string[]} */
export function verdict({ verdict: found, has_model, specimens }) {
  if (!found?.named) return [];
  const { right, named, among, unchecked, accuracy, low, high, wanted, at_least, deleted } = found;
  const seen = `The model was right on ${number(right)} of the ${plural(named, "# specimen", "# specimens")} drawn by lot for you to name.`;
  if (!has_model) {
    const least = `With your names, at least ${Math.floor(100 * low + 1e-6)}% of all the photos are right, with 95% confidence.`;
    return [`${seen} ${{ reached: least, short: "It needs more names.", undecided: "The check goes on." }[found.outcome]}`];
  }
  const all = among === specimens ? `all ${number(among)} specimens` : `the ${number(among)} specimens that could be drawn`;
  if (!unchecked) return [seen, `A person has now named ${all}.`];
  if (accuracy === null) return [seen];
  const gone = deleted ? ` ${plural(deleted, "# drawn specimen is gone, and is taken as possibly misnamed.", "# drawn specimens are gone, and are taken as possibly misnamed.")}` : "";
  const outcome = {
    reached: `That is at least ${percent(at_least)}, and fits the wanted ${percent(wanted)}.`,
    short: `That falls short of the wanted ${percent(wanted)}. The counts allow for it.`,
    undecided: `More must be named to tell whether that reaches the wanted ${percent(wanted)}.`,
  }[found.outcome];
  const why = found.favours_unsure && right < named ? " The lot favours those that it is unsure of, so it may do better on the rest." : "";
  return [seen + why, misnamed(found, accuracy) + gone, `So of ${all}, ${percent(low)} to ${percent(high)} now have the right name. ${outcome}`];
}

/** @param {Judged} found @param {number} accuracy */
function misnamed({ among, unchecked, low, high }, accuracy) {
  const [likely, most, least] = [accuracy, low, high].map((share) => Math.round(among * (1 - share)));
  const rest = plural(unchecked, "# specimen has only the model’s name.", "# specimens have only the model’s name.");
  const guess = likely ? plural(likely, "about # of them is", "about # of them are") : "none of them is";
  return `${rest} The best guess is that ${guess} misnamed (95% interval ${number(least)} to ${number(most)}).`;
}

/** @param {Agreement} agreement */
export function agreement({ first, second, specimens, agreed, kappa }) {
  const share = `${second} agreed blind with ${first || "the file"} on ${number(agreed)} of ${number(specimens)} (${percent(agreed / specimens)})`;
  return kappa === null ? `${share}.` : `${share}; Cohen’s kappa is ${kappa.toFixed(2)}.`;
}
