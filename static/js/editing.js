// Sends edits one at a time, each to the latest version, and shows the new version in place of the old.
import { byId, on } from "./dom.js";
import { toast } from "./toast.js";

const POLL_MS = 250;
const waiting = [];
let busy = false;
let sent = null;

export function whenIdle(act) {
  waiting.push(act);
  while (!busy && waiting.length) waiting.shift()();
}

/** `values` are the fields of one edit, or `edits` as JSON. Resolves once the new version is whole. */
export async function send(values, from = null) {
  await show("POST", byId("edit").action, { ...values, csrfmiddlewaretoken: byId("edit").elements[0].value }, from);
}

async function show(method, url, values, from) {
  const before = byId("turn");
  busy = true;
  before.ariaBusy = true;
  await swap(method, url, values, from);
  while ("running" in byId("turn").dataset) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!(await swap("GET", byId("turn").dataset.url))) await new Promise((resolve) => setTimeout(resolve, 3000));
  }
  const turn = byId("turn");
  turn.ariaBusy = null;
  if (turn === before) waiting.length = 0; // refused: a toast says why, and what was typed is still there
  else if (turn.dataset.outcome) toast(turn.dataset.outcome, 2);
  history.replaceState(null, "", turn.dataset.url);
  busy = false;
  sent = null;
  whenIdle(() => {});
}

async function swap(method, url, values = {}, from = null) {
  const old = byId("turn");
  let restore = () => {};
  old.addEventListener("htmx:beforeSwap", () => (restore = remember(old, from)), { once: true });
  await htmx.ajax(method, url, { source: old, target: old, swap: "outerHTML settle:0", values }).catch(() => {});
  if (old.isConnected) return false;
  restore();
  return true;
}

/** What is open, typed and focused now. The function returned brings it back in the next version. */
function remember(turn, from) {
  const done = from?.closest(".fold:not(#style, .more)");
  const open = [...turn.querySelectorAll("details[open]")].filter((fold) => fold !== done);
  const typed = [...turn.querySelectorAll("textarea[id]")].filter((box) => box.value !== box.defaultValue);
  const wasSent = (box) => from?.form?.elements[box.id]?.value === box.value; // a queued edit's form is of an older version
  const focused = document.activeElement;
  const row = focused.closest("#ranking > li");
  const dismissed = row?.contains(from) && /^(exclude|grade-0)-/.test(from.id) && from.ariaPressed !== "true";
  const places = [...(dismissed ? [turn.querySelector(`#${row.id} ~ .passage`), row] : [focused, row]), focused.closest(".stage")];
  const [scrolled, top] = [byId("watch")?.scrollTop, scrollY];
  return () => {
    for (const { id } of open) byId(id)?.setAttribute("open", "");
    for (const { id, value } of typed.filter((box) => !wasSent(box) && byId(box.id))) {
      byId(id).value = value;
      byId(id).dispatchEvent(new Event("input", { bubbles: true }));
    }
    scrollTo(0, top);
    if (scrolled) byId("watch")?.scrollTo(0, scrolled);
    const place = places.map((each) => each?.id && byId(each.id)).find((each) => each && !each.disabled && each.checkVisibility());
    place?.focus({ preventScroll: true });
    if (row && place?.matches(":focus-visible")) place.closest("#ranking > li")?.scrollIntoView({ block: "nearest" });
  };
}

on("submit", "form[data-edits]", (event, form) => {
  event.preventDefault();
  const data = new FormData(form, event.submitter);
  const values = Object.fromEntries([...data.keys()].map((name) => [name, data.getAll(name)]));
  delete values.csrfmiddlewaretoken;
  const key = JSON.stringify(values);
  if (key === sent) return; // a double click
  const from = event.submitter ?? form.querySelector("button");
  whenIdle(() => {
    sent = key;
    send(values, from);
  });
});

if ("running" in byId("turn").dataset) show("GET", byId("turn").dataset.url);
