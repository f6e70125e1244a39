// The inbox from the keyboard: j and k move between items, and another key presses the current item's data-item-key.
import { isComposing, on } from "./dom.js";

const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const items = [...document.querySelectorAll(".item")];
const isOpen = (item) => item.firstElementChild.open;

function show(item) {
  for (const other of items) other.firstElementChild.open = other === item;
  item.focus({ preventScroll: true });
}

function goTo(item) {
  show(item);
  item.scrollIntoView({ block: "nearest" });
}

function move(from, step) {
  const next = from ? items[items.indexOf(from) + step] : (items.find(isOpen) ?? items[0]);
  if (next) goTo(next);
  else document.querySelector(`.pager [rel="${step > 0 ? "next" : "prev"}"]`)?.focus();
}

function typeInAnswer(event, writing) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) writing.querySelector("button").click();
  if (event.key === "Escape") writing.closest(".item").focus();
}

document.addEventListener("keydown", (event) => {
  if (isComposing(event) || document.querySelector("dialog[open]")) return;
  const writing = event.target.closest(".writing[open]");
  if (writing) return typeInAnswer(event, writing);
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), textarea")) return;
  const item = event.target.closest(".item");
  // Elsewhere on the page the arrows scroll it.
  if (event.key in STEPS && (item || !event.key.startsWith("Arrow"))) {
    event.preventDefault();
    return move(item, STEPS[event.key]);
  }
  const target = item?.querySelector(`[data-item-key="${CSS.escape(event.key)}"]`);
  if (!target || !isOpen(item) || event.repeat) return; // a key that is held down must not settle the next item too
  event.preventDefault();
  target.click();
});

on("click", ".item > details:not([open]) > summary", (event, summary) => {
  event.preventDefault();
  goTo(summary.closest(".item"));
});

on("click", ".writing > summary", (event, summary) => {
  event.preventDefault();
  const writing = summary.parentElement;
  writing.open = !writing.open;
  if (writing.open) writing.querySelector("textarea").focus();
});

if (!document.querySelector(".inbox [autofocus]")) {
  const current = items.find((item) => `#${item.id}` === location.hash) ?? items.find(isOpen);
  if (current) show(current);
  document.querySelector(".item:has(.error) .writing[open] textarea")?.focus({ preventScroll: true });
}
