// A list's filters go into the address as they are applied, so that Back, a reload and a link all show the same list.
import { on } from "./dom.js";

on("htmx:beforeSend", "form[data-filters]", (event, form) => {
  const address = new URL(location);
  address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", address);
});
