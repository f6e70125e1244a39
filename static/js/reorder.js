// Drag a passage or the cut-off line by its grip, with a mouse or a finger.
import { byId, on } from "./dom.js";
import { send } from "./editing.js";

const EDGE = 60; // pixels from the window's edge at which it scrolls

function layout(row) {
  const rows = [...byId("ranking").children];
  const line = rows.indexOf(byId("line"));
  const position = rows.filter((each) => each.id !== "line").indexOf(row);
  return { line, position, above: position < line };
}

function editsFor(row, old, now) {
  const cut = { op: "cut", position: now.line };
  if (row.id === "line" || old.position === now.position) return old.line === now.line ? [] : [cut];
  const move = { op: "move_passage", passage: row.dataset.passage, position: now.position };
  // A position beside the line does not say on which side of it the passage is.
  const beside = now.position === now.line || now.position === now.line - 1;
  return beside && old.above !== now.above ? [move, cut] : [move];
}

on("pointerdown", ".grip", (start, grip) => {
  if (start.button || byId("turn").ariaBusy) return;
  start.preventDefault();
  const row = grip.closest("li");
  const [list, next, old] = [row.parentElement, row.nextElementSibling, layout(row)];
  const dragging = new AbortController();
  const listen = (type, handle) => document.addEventListener(type, handle, { signal: dragging.signal });
  let y = start.clientY;

  function follow() {
    if (dragging.signal.aborted) return;
    scrollBy(0, y < EDGE ? -12 : y > innerHeight - EDGE ? 12 : 0);
    const middle = (each) => each.getBoundingClientRect().top + each.offsetHeight / 2;
    const below = [...list.children].find((each) => each !== row && y < middle(each)) ?? null;
    if (below !== row.nextElementSibling) list.insertBefore(row, below);
    requestAnimationFrame(follow);
  }

  async function end(dropped) {
    dragging.abort();
    row.classList.remove("dragged");
    const edits = dropped ? editsFor(row, old, layout(row)) : [];
    if (edits.length) await send({ edits: JSON.stringify(edits) });
    if (row.isConnected) list.insertBefore(row, next);
  }

  row.classList.add("dragged");
  listen("pointermove", (event) => (y = event.clientY));
  listen("pointerup", () => end(true));
  listen("pointercancel", () => end(false));
  listen("keydown", ({ key }) => key === "Escape" && end(false));
  follow();
});
