// Passing messages, among them what went wrong with an htmx request.
import { byId } from "./dom.js";

const box = byId("toast");
let timer;

export const words = box.dataset;

export function toast(text, seconds = 6) {
  if (box.textContent !== text) box.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => box.replaceChildren(), seconds * 1000);
}

document.addEventListener("htmx:sendError", () => toast(words.offline));
document.addEventListener("htmx:responseError", ({ detail: { elt, xhr } }) => {
  toast(xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") ? xhr.responseText : words.failed);
  if (elt.matches("[data-polls]") && xhr.status < 500) elt.remove(); // asking again would not help
});
