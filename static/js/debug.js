// What debug mode's page loads, and its keys and text boxes.
import { byId, isComposing, on } from "./dom.js";
import { whenIdle } from "./editing.js";
import "./reorder.js";

const STEPS = { j: 1, k: -1 };
const PRESSES = new Set([..."210pxJKw"]);
const current = () => document.activeElement.closest("#ranking > li");

function press(key) {
  if (key in STEPS) {
    const rows = [...(byId("ranking")?.children ?? [])];
    const row = current() ? rows[rows.indexOf(current()) + STEPS[key]] : rows[0];
    row?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "nearest" });
  } else if (key === "z") byId("undo")?.click();
  else current()?.querySelector(`[data-press="${key}"]`)?.click();
}

// Keys typed while an edit is under way wait for it, and then act on the new version.
document.addEventListener(
  "keydown",
  (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return;
    if (document.querySelector("dialog[open]")) return;
    if (target.matches("input, textarea, select")) {
      if (key === "Escape") target.closest(".stage")?.focus({ preventScroll: true });
    } else if (key in STEPS || PRESSES.has(key) || key === "z") {
      event.preventDefault();
      event.stopPropagation();
      whenIdle(() => press(key));
    }
  },
  true,
);

on("keydown", ".inline textarea", (event, field) => {
  if (event.key !== "Enter" || isComposing(event)) return;
  event.preventDefault();
  if (field.value.trim() !== field.defaultValue || !field.matches("[data-when-changed]")) field.form.requestSubmit();
});

on("keydown", "[data-edits] [type=search]", (event) => event.key === "Enter" && event.preventDefault());
on("input", "[data-when-changed]", (event, field) => field.classList.toggle("changed", field.value !== field.defaultValue));

on("click", ".fold:not(.more) > summary", (event, summary) => {
  setTimeout(() => summary.parentElement.open && summary.parentElement.querySelector("textarea")?.focus());
});

// Focus inside a disclosure would be lost as it closes.
on("click", ".more > summary", (event, summary) => summary.focus({ preventScroll: true }));
