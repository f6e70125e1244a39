// Shows the address that a new collection will get, as its name is typed.
import { on } from "./dom.js";

let timer;

on("input", "[data-suggests] [name=name]", (event, { form, value }) => {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const response = await fetch(`${form.dataset.suggests}?${new URLSearchParams({ name: value })}`).catch(() => null);
    form.elements.slug.placeholder = response?.ok && !response.redirected ? await response.text() : "";
  }, 200);
});
