// Opens a cited document in a panel over the answer, which stays where it was. Without a panel, links navigate.
import { byId, on } from "./dom.js";
import "./selection.js";

const showQuote = () => byId("quote")?.scrollIntoView();

on("click", "a[data-reader]", async (event, link) => {
  const [panel, body] = [byId("reader"), byId("reader-body")];
  if (!panel || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  body.replaceChildren();
  if (!panel.open) panel.showModal();
  body.focus();
  await htmx.ajax("GET", link.pathname + link.search, { source: body, target: body }).catch(() => {});
  if (!body.firstChild) panel.close(); // a toast says why
  else if (link.rel) body.scrollTop = link.rel === "prev" ? body.scrollHeight : 0;
  else showQuote();
});

on("click", "#reader", (event, panel) => event.target === panel && panel.close());

if (!location.hash && !/[?&](start|end)=/.test(location.search)) showQuote();
