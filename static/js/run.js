// What a run's page loads.
import "./answering.js";
import "./citations.js";
import "./reader.js";
import "./signals.js";
import "./stream.js";

// A follow-up opens at its own question. A reload or a step back keeps the reader's place.
const hasPlace = location.hash || document.querySelector("form .error");
if (!hasPlace && document.querySelector(".earlier") && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  document.getElementById("turn").scrollIntoView();
}
