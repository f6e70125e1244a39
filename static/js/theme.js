// Runs before the first paint, so that a chosen theme never flashes the other one.
{
  const root = document.documentElement;
  const KEY = "whetstone-theme";
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // storage is blocked: the choice lasts for this page
    }
  };

  root.dataset.scripted = "";
  root.dataset.theme = withStorage((storage) => storage.getItem(KEY)) ?? "";

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = next === system ? "" : next; // back to following the system
    withStorage((storage) => storage.setItem(KEY, root.dataset.theme));
  });
}
