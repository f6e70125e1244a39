// Follows a run. Each event is named after a data-region and holds its whole HTML, so a reconnection misses nothing.
import { byId } from "./dom.js";
import { toast } from "./toast.js";

const RELOAD_SECONDS = 3;

function follow(turn) {
  const source = new EventSource(turn.dataset.events);

  for (const region of turn.querySelectorAll("[data-region]")) {
    source.addEventListener(region.dataset.region, ({ data }) => {
      const focused = region.contains(document.activeElement) && document.activeElement.id;
      region.innerHTML = data;
      htmx.process(region);
      if (focused) byId(focused)?.focus({ preventScroll: true });
    });
  }

  source.addEventListener("done", () => {
    source.close();
    turn.removeAttribute("aria-busy");
    document.dispatchEvent(new Event("run-done"));
  });

  source.addEventListener("error", () => {
    toast(turn.dataset.reconnecting, RELOAD_SECONDS + 1);
    // The browser retries a broken connection but not a refused one. The page itself says why it was refused.
    if (source.readyState === EventSource.CLOSED) setTimeout(() => location.reload(), RELOAD_SECONDS * 1000);
  });

  document.addEventListener("page-left", () => source.close());
}

if (byId("turn").dataset.events) follow(byId("turn"));
