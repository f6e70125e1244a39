// Weak signals: that a source was opened, how long it was read, or that the answer was copied.
// The server logs none for a private search.
import { byId, on } from "./dom.js";

function send(fields) {
  const form = byId("signals");
  const body = new FormData(form);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  navigator.sendBeacon(form.action, body);
  document.body.dispatchEvent(new Event("signalled")); // the agent may now have something to say
}

let reading = null;

/** Time in another tab or window is not reading. */
function pause() {
  if (!reading?.since) return;
  reading.ms += performance.now() - reading.since;
  reading.since = null;
  send({ kind: "dwell", ...reading.source, seconds: Math.round(reading.ms / 1000) });
}

function stopReading() {
  pause();
  reading = null;
}

byId("reader").addEventListener("close", stopReading);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) pause();
  else if (reading) reading.since = performance.now();
});

on("click", "a[data-reader]", (event, link) => {
  const { run, passage } = Object.fromEntries(new URLSearchParams(link.search));
  const opened = byId("reader").open && !link.closest("#reader");
  if (!run || !passage) return;
  if (opened || !event.defaultPrevented) send({ kind: "open_citation", run, passage });
  if (!opened) return;
  stopReading();
  reading = { source: { run, passage }, ms: 0, since: performance.now() };
});

on("click", "[data-copy], #turn [data-copy-code]", () => send({ kind: "copy", run: byId("turn").dataset.run }));
on("copy", "#turn .prose", () => send({ kind: "copy", run: byId("turn").dataset.run }));
