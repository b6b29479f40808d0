// Made by tests/review/page_types.py from review/views.py and actions.py.

export interface Judged { outcome: "reached" | "short" | "undecided"; drawn: number; named: number; right: number; deleted: number; among: number; unchecked: number; favours_unsure: boolean; wanted: number; at_least: number; accuracy: number | null; low: number; high: number }
export interface Status { version: number; edition: number; kind: "predictions" | "label" | "study"; title: string; batch: string; batches: string[]; who: string; people: string[]; classes: string[]; no_classes: string[]; samples: string[]; specimens: number; named: number; conflicts: number; stage: "groups" | "odd" | "draw" | "doubtful" | "labels" | "teach" | "conflicts" | "learn" | "train" | "done"; in_stage: number; left: number; verdict: Judged | null; further: number; has_model: boolean; can_learn: boolean; can_check: boolean; has_photos: boolean; has_outlines: boolean; can_mend: boolean; unmeasured: number; remeasuring: string; next_command: string; is_written: boolean; trouble: string; notes: string[] }
export interface Asking { batch?: string; who?: string; second?: boolean }
export interface Section { kind: "class" | "group" | "odd" | "blind" | "conflicts" | "second"; name: string; keys: string[] }
export interface Listing { sections: Section[]; status: Status }
export interface Filtering { batch?: string; who?: string; second?: boolean; show?: "todo" | "asked" | "unnamed" | "named" | "all" | "conflicts" | "second"; name?: string | null; sample?: string | null }
export interface Opinion { who: string; name: string }
export interface Choice { name: string; probability: number | null }
export interface Tile { key: string; id: string; name: string; who: string; opinions: Opinion[]; skipped: boolean; blind: boolean; choices: Choice[]; reason: string; taken_for: string; file: string; size: number | null }
export interface Choosing { batch?: string; who?: string; second?: boolean; keys: string[] }
export interface Spread { name: string; quantiles: number[] }
export interface Range { variable: string; value: number; classes: Spread[] }
export interface Details { similar: Tile[]; ranges: Range[] }
export interface Count { name: string; count: number; low: number | null; high: number | null; named: number }
export interface Agreement { first: string; second: string; specimens: number; agreed: number; kappa: number | null }
export interface Counted { version: number; samples: string[]; sample: string; counts: Count[]; margin: number | null; agreements: Agreement[] }
export interface Counting { batch?: string; who?: string; second?: boolean; sample?: string }
export interface Done { entries: string[]; tiles: Tile[]; refusals: string[] }
export interface Answer { key: string; was: string; name: string }
export interface Naming { batch?: string; who?: string; second?: boolean; answers: Answer[]; settles?: boolean }
export interface Renaming { batch?: string; who?: string; second?: boolean; old: string; new: string }
export interface Undoing { batch?: string; who?: string; second?: boolean; entries: string[] }
export interface Outlined { file: string; place: number; photos: number; previous: string; next: string; width: number; height: number; outlines: number[][]; entries: string[] }
export interface Opening { batch?: string; who?: string; second?: boolean; file?: string }
export interface Mending { batch?: string; who?: string; second?: boolean; file?: string; tool: "add" | "remove" | "split" | "join"; stroke: [number, number][] }

export interface Api {
  status: { asked: Asking; reply: Status };
  listing: { asked: Filtering; reply: Listing };
  tiles: { asked: Choosing; reply: Tile[] };
  details: { asked: Choosing; reply: Details };
  counts: { asked: Counting; reply: Counted };
  name: { asked: Naming; reply: Done };
  skip: { asked: Choosing; reply: Done };
  rename: { asked: Renaming; reply: Done };
  undo: { asked: Undoing; reply: Done };
  learn: { asked: Asking; reply: Status };
  go_on: { asked: Asking; reply: Status };
  draw: { asked: Asking; reply: Status };
  refresh: { asked: Asking; reply: Status };
  outlines: { asked: Opening; reply: Outlined };
  mend: { asked: Mending; reply: Outlined };
}
