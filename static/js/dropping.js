// Turns a drop, or a choice in a file picker, into a list of { file, source }.
import { byId, on } from "./dom.js";
import { toast, words } from "./toast.js";
import { upload } from "./uploads.js";

// Hidden files, and the lock files that Office keeps beside open documents. `whetstone ingest` passes over the same.
const isHidden = (name) => name.startsWith(".") || name.startsWith("~$");
const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
let depth = 0; // dragenter and dragleave fire for every element that is crossed

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, source: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat();
    for (const child of batch) if (!isHidden(child.name)) found.push(await filesIn(child));
  }
}

/** A drop's items can be read only during its event, so nothing here waits before taking them. */
async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const lists = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesIn(entry);
    return isHidden(file.name) ? [] : [{ file, source: file.name }];
  });
  return (await Promise.all(lists)).flat();
}

function showTarget(by) {
  depth = Math.max(0, depth + by);
  const target = byId("drop-target");
  const chosen = byId("destination")?.selectedOptions[0];
  if (chosen) target.querySelector("b").textContent = chosen.textContent;
  target.hidden = !depth;
}

document.addEventListener("dragenter", (event) => hasFiles(event) && showTarget(1));
document.addEventListener("dragleave", (event) => hasFiles(event) && showTarget(-1));
document.addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  showTarget(-depth);
  dropped(event.dataTransfer).then(upload, () => toast(words.failed));
});

on("click", "[data-chooses]", (event, button) => byId(button.dataset.chooses).click());
on("change", "#file-picker, #folder-picker", (event, picker) => {
  const files = [...picker.files].filter((file) => ![file.name, ...file.webkitRelativePath.split("/").slice(1)].some(isHidden));
  upload(files.map((file) => ({ file, source: file.webkitRelativePath || file.name })));
  picker.value = "";
});
