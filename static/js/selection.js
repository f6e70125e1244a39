// Keeps the words selected in the reader in its form. The form shows them, since a tap on its button may unselect them.
import { byId, on } from "./dom.js";

const STEPS = { ArrowRight: 1, ArrowLeft: -1 };
const blocks = () => [...document.querySelectorAll("[data-selectable] [data-start]")];
let marked = null; // what the form came with, and the form

function choose(words, near) {
  const form = byId("selection");
  if (marked?.form !== form) marked = { form, words: form.elements.words.value, near: form.elements.near.value };
  form.elements.words.value = byId("selection-words").textContent = words ?? marked.words;
  form.elements.near.value = near ?? marked.near;
  byId("selection-error").replaceChildren();
}

/** The block's text before the range, and in it. */
function split(block, range) {
  const [before, within] = [new Range(), new Range()];
  within.selectNodeContents(block);
  if (block.contains(range.startContainer)) within.setStart(range.startContainer, range.startOffset);
  if (block.contains(range.endContainer)) within.setEnd(range.endContainer, range.endOffset);
  before.setStart(block, 0);
  before.setEnd(within.startContainer, within.startOffset);
  return { near: Number(block.dataset.start) + [...before.toString()].length, words: within.toString() };
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!byId("selection") || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const touched = blocks().filter((block) => range.intersectsNode(block));
  const pieces = touched.map((block) => split(block, range)).filter(({ words }) => words.trim());
  if (pieces.length) choose(pieces.map(({ words }) => words).join("\n"), pieces[0].near);
});

on("click", "[data-selectable]", () => getSelection().isCollapsed && choose());

/** The node and offset of a place in a block's text. */
function pointAt(block, offset) {
  const nodes = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && offset > nodes.currentNode.length) offset -= nodes.currentNode.length;
  return [nodes.currentNode, offset];
}

function sentences() {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });
  return blocks().flatMap((block) => {
    const text = block.matches("pre") ? block.textContent : block.textContent.replaceAll("\n", " ");
    const found = [...segmenter.segment(text)].filter(({ segment }) => segment.trim());
    return found.map(({ index, segment }) => {
      const range = new Range();
      range.setStart(...pointAt(block, index));
      range.setEnd(...pointAt(block, index + segment.trimEnd().length));
      return range;
    });
  });
}

/** With nothing selected, the first key takes the marked sentence, or else the first one in view. */
function move(text, step, extend) {
  const [all, selection] = [sentences(), getSelection()];
  const now = !selection.isCollapsed && text.contains(selection.anchorNode) && selection.getRangeAt(0);
  const overlaps = (one) => one.compareBoundaryPoints(Range.START_TO_END, now) > 0 && one.compareBoundaryPoints(Range.END_TO_START, now) < 0;
  let [first, last] = now ? [all.findIndex(overlaps), all.findLastIndex(overlaps)] : [-1, -1];
  if (first < 0) {
    const quote = byId("quote")?.firstChild;
    const starts = (one) => (quote ? one.comparePoint(quote, 1) <= 0 : one.getBoundingClientRect().top > 0);
    first = last = Math.max(0, all.findIndex(starts));
  } else if (!extend) first = last = step > 0 ? last + 1 : first - 1;
  else if (step > 0 || last > first) last += step;
  else first -= 1;
  if (!all[first] || !all[last]) return;
  selection.setBaseAndExtent(all[first].startContainer, all[first].startOffset, all[last].endContainer, all[last].endOffset);
  all[step > 0 ? last : first].endContainer.parentElement.scrollIntoView({ block: "nearest" });
}

on("keydown", "[data-selectable]", (event, text) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter") byId("selection").requestSubmit();
  else if (event.key in STEPS) move(text, STEPS[event.key], event.shiftKey);
  else return;
  event.preventDefault();
});

on("htmx:configRequest", "#selection", ({ detail }) => {
  if (byId("turn")?.matches(".debugger")) detail.parameters.back = "debug";
});
