import { byId, make, on } from "./dom.js";
import { toast, words } from "./toast.js";

async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Plain HTTP on another machine has no clipboard API.
    const field = make("textarea", { value: text, className: "unseen" });
    button.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    button.focus();
    if (!copied) return toast(words.failed);
  }
  const note = byId(button.getAttribute("aria-describedby"))?.textContent ?? "";
  toast(`${words.copied} ${note}`.trim(), note ? 5 : 2);
}

on("click", "[data-copy]", (event, button) => copy(button.dataset.copy, button));
on("click", "[data-copy-code]", (event, button) => copy(button.closest(".code").querySelector("code").textContent, button));
on("click", "[data-copy-link]", (event, button) => copy(new URL(button.dataset.copyLink, location).href, button));
