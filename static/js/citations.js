// A citation's preview, on hover or focus. On a touch screen the first tap previews and the second opens.
import { byId, on } from "./dom.js";

const GAP = 8;
const [preview, reader] = [byId("preview"), byId("reader")];
let shown = null;
let dismissed = null; // closing the reader gives it back the focus or the pointer, which is no call for a preview
let timer;
let previewsOnly = false;

function show(mark) {
  hide();
  const template = byId(mark.dataset.preview);
  if (!template) return;
  shown = mark;
  mark.setAttribute("aria-describedby", "preview-text");
  preview.replaceChildren(template.content.cloneNode(true));
  preview.hidden = false;
  const text = byId("preview-text");
  text.scrollTop = text.querySelector("mark").offsetTop - text.clientHeight / 3;
  place(mark.getBoundingClientRect());
}

function place(anchor) {
  const { offsetWidth: width, offsetHeight: height } = preview;
  const column = byId("turn").getBoundingClientRect();
  const left = Math.max(GAP, Math.min(Math.max(anchor.left - width / 2, column.left), column.right - width));
  const above = anchor.bottom + GAP + height > innerHeight && anchor.top > height + GAP;
  preview.style.left = `${left + scrollX}px`;
  preview.style.top = `${(above ? anchor.top - GAP - height : anchor.bottom + GAP) + scrollY}px`;
}

function hide() {
  clearTimeout(timer);
  shown?.removeAttribute("aria-describedby");
  shown = null;
  preview.hidden = true;
}

document.addEventListener("pointerover", ({ target, pointerType }) => {
  if (pointerType === "touch") return;
  clearTimeout(timer);
  const mark = target.closest(".cite");
  if (mark !== dismissed && !reader.open) dismissed = null;
  if (mark && mark !== shown && mark !== dismissed) show(mark);
  else if (!mark && !preview.contains(target)) timer = setTimeout(hide, 200); // time to cross into the preview
});

document.addEventListener("pointerdown", ({ target, pointerType }) => {
  const mark = target.closest(".cite");
  previewsOnly = pointerType === "touch" && mark !== null && mark !== shown;
  if (!mark && !preview.contains(target)) hide();
});

// In the capture phase, so that it comes before the reader's own listener.
document.addEventListener(
  "click",
  (event) => {
    const mark = event.target.closest(".cite");
    if (mark && previewsOnly) {
      event.preventDefault();
      show(mark);
    } else if (event.target.closest("[data-reader]") && !reader.open) {
      dismissed = mark ?? shown;
      hide();
    }
    previewsOnly = false;
  },
  true,
);

on("focusin", ".cite:focus-visible", (event, mark) => mark !== dismissed && show(mark));
on("focusout", ".cite", (event) => {
  if (!reader.open) dismissed = null;
  if (event.relatedTarget?.matches(":focus-visible")) hide();
});
document.addEventListener("submit", hide);
document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
addEventListener("resize", () => shown?.isConnected && place(shown.getBoundingClientRect()));
