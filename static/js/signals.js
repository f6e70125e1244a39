// Weak signals: that a source was opened, or the answer copied. The server logs none for a private search.
import { byId, on } from "./dom.js";

function send(fields) {
  const form = byId("signals");
  const body = new FormData(form);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  navigator.sendBeacon(form.action, body);
}

on("click", "a[data-reader]", (event, link) => {
  const { run, passage } = Object.fromEntries(new URLSearchParams(link.search));
  const opened = byId("reader").open && !link.closest("#reader");
  if (run && passage && (opened || !event.defaultPrevented)) send({ kind: "open_citation", run, passage });
});

on("click", "[data-copy]", () => send({ kind: "copy", run: byId("turn").dataset.run }));
on("copy", "#turn .prose", () => send({ kind: "copy", run: byId("turn").dataset.run }));
