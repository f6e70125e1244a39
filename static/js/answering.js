// `#write` opens the form for the answer, and `#sources` the passages to choose from.
import { byId, on } from "./dom.js";

function reveal(hash) {
  const place = ["#write", "#sources"].includes(hash) && byId(hash.slice(1));
  if (!place) return;
  place.open = true;
  place.scrollIntoView();
  (place.querySelector("textarea") ?? place.querySelector("summary") ?? place).focus({ preventScroll: true });
}

// A link to the place that the address names already changes no hash.
on("click", "#complaint a", (event, link) => link.href === location.href && setTimeout(reveal, 0, link.hash));
on("click", "#write > summary", (event, summary) => setTimeout(() => summary.parentElement.open && byId("write-text").focus()));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("load", () => setTimeout(reveal, 0, location.hash)); // after the browser's own jump, which takes the focus
document.addEventListener("run-done", () => reveal(location.hash));
