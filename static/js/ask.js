// The search box: Enter asks, and options that are not the default show as chips, which remove them.
import { isComposing, make, on } from "./dom.js";

const box = () => document.querySelector("[data-ask]");

function showChips() {
  const form = box();
  if (!form) return;
  const list = form.querySelector("[data-chips]");
  const ticked = [...form.querySelectorAll("[data-chip]:checked")].map((input) => [input, input.dataset.chip]);
  const filled = [...form.querySelectorAll("[data-chip-from-field] input")]
    .filter((input) => input.value)
    .map((input) => [input, `${input.labels[0].textContent} ${input.value}`]);
  const chips = [...ticked, ...filled].map(([input, textContent]) => {
    const ariaLabel = `${list.dataset.chips}: ${textContent}`;
    return make("button", { type: "button", className: "chip", textContent, ariaLabel, onclick: () => clear(input) });
  });
  list.replaceChildren(...chips);
}

function clear(input) {
  if (input.type === "date") input.value = "";
  else if (input.type === "radio") input.form.elements[input.name].value = "auto";
  else input.checked = false;
  showChips();
  input.form.elements.question.focus();
}

on("keydown", "[data-ask] textarea", (event, field) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  if (field.value.trim()) field.form.requestSubmit();
});

on("keydown", "[data-ask] [type=search]", (event) => event.key === "Enter" && event.preventDefault());

on("click", "[data-keeps-question]", (event, link) => {
  const { value } = box().elements.question;
  link.search = value ? new URLSearchParams({ q: value }) : "";
});

document.addEventListener(
  "toggle",
  ({ target }) => target.open && target.querySelector(":scope > .options")?.scrollIntoView({ block: "nearest" }),
  true,
);

function showChoices() {
  showChips();
  const count = document.querySelector("[data-ticked]");
  if (count) count.textContent = document.querySelectorAll("#ticks :checked").length;
}

on("change", "[data-ask]", showChoices);
addEventListener("pageshow", showChoices);
showChoices();
