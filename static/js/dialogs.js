// Dialogs, confirmations and drop-down menus.
import { byId, on } from "./dom.js";

/** Show a dialog, and resolve to the value of the button that closed it. */
export function choose(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

on("click", "[data-opens]", (event, button) => byId(button.dataset.opens).showModal());

on("submit", "form[data-confirm]", async (event, form) => {
  event.preventDefault();
  const dialog = byId("confirm");
  byId("confirm-text").textContent = form.dataset.confirm;
  dialog.querySelector("[value=yes]").textContent = event.submitter.ariaLabel ?? event.submitter.textContent;
  if (await choose(dialog)) form.submit();
});

const openMenus = () => document.querySelectorAll("details.menu[open]");

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (type === "focusin" && target.id === "main") return; // a click on a menu's blank space moves the focus there
    for (const menu of openMenus()) if (!menu.contains(target)) menu.open = false;
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
