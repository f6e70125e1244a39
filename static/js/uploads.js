// Sends files one at a time, after moving to their collection's page and asking before any is replaced.
import { choose } from "./dialogs.js";
import { byId, make } from "./dom.js";
import { toast, words } from "./toast.js";

const settings = () => byId("drop-target").dataset;
const row = (template) => byId(template).content.firstElementChild.cloneNode(true);
const holdPage = (event) => event.preventDefault();
let queue = Promise.resolve();

export function upload(items) {
  if (settings().refusal) return toast(settings().refusal);
  if (!items.length) return toast(settings().nothing);
  if (byId("restricted")?.checked) items = items.map((item) => ({ ...item, restricted: true }));
  queue = queue.then(() => add(items)).catch((error) => toast(error.cause ?? words.offline));
}

async function add(items) {
  const accepted = items.filter(({ file }) => !objection(file));
  const plan = await prepare(accepted.map(({ source }) => source));
  if (byId("shell").dataset.dropHere !== plan.collection) await moveTo(plan.page);
  showObjections(items);
  const choice = plan.existing.length ? await askToReplace(plan.existing) : "keep";
  if (!choice) return;
  const existing = new Set(plan.existing);
  await sendAll(plan.upload, accepted.filter(({ source }) => choice === "replace" || !existing.has(source)), existing);
}

function objection(file) {
  const { suffixes, maxBytes, unreadable, tooLarge } = settings();
  if (!suffixes.split(", ").some((suffix) => file.name.toLowerCase().endsWith(suffix))) return unreadable;
  return file.size > Number(maxBytes) ? tooLarge : "";
}

/** One row for each cause, so that a folder full of pictures does not fill the page. */
function showObjections(items) {
  for (const [cause, group] of Map.groupBy(items, ({ file }) => objection(file))) {
    const names = group.slice(0, 5).map(({ source }) => source).join(", ");
    if (cause) refuse(group.length > 5 ? `${names} … (+${group.length - 5})` : names, cause);
  }
}

function refuse(name, cause) {
  const item = row("refused-row");
  item.querySelector(".name").textContent = name;
  item.querySelector(".error").textContent = cause;
  item.querySelector("button").addEventListener("click", () => item.remove());
  byId("sending").append(item);
}

async function prepare(sources) {
  const response = await fetch(settings().prepare, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": settings().csrf },
    body: JSON.stringify({ collection: byId("destination")?.value ?? settings().collection, sources }),
  });
  const plan = await response.json().catch(() => ({}));
  if (!plan.upload) throw new Error("The upload was refused", { cause: plan.error ?? words.failed });
  return plan;
}

/** A real navigation would lose the files. */
async function moveTo(url) {
  const question = document.querySelector("[data-ask] textarea")?.value ?? "";
  document.dispatchEvent(new Event("page-left"));
  await htmx.ajax("GET", url, { target: "#shell", select: "#shell", swap: "outerHTML show:window:top" });
  document.querySelector("[data-ask] textarea").value = question;
  history.pushState(null, "", url);
  addEventListener("popstate", () => location.reload());
}

function askToReplace(sources) {
  const dialog = byId("replace");
  dialog.querySelector("ul").replaceChildren(...sources.map((source) => make("li", { textContent: source })));
  return choose(dialog);
}

async function sendAll(url, items, replaced) {
  const status = row("sending-row");
  byId("sending").prepend(status);
  addEventListener("beforeunload", holdPage);
  for (const [at, item] of items.entries()) {
    status.querySelector(".name").textContent = item.source;
    status.querySelector("[data-count]").textContent = `${at + 1} / ${items.length}`;
    const report = (share) => (status.querySelector("progress").value = (at + share) / items.length);
    const error = await send(url, item, replaced.has(item.source), report);
    if (error) refuse(item.source, error);
    // A reply on its way may say that nothing is pending, and so end the polling before the last file is seen.
    if (at === items.length - 1 && byId("jobs")) htmx.trigger("#jobs", "htmx:abort");
    htmx.trigger(document.body, "uploaded");
  }
  removeEventListener("beforeunload", holdPage);
  status.remove();
}

/** Resolves to the cause of a refusal, or to "". It uses XMLHttpRequest because fetch reports no upload progress. */
function send(url, { file, source, restricted }, replace, report) {
  const body = new FormData();
  body.set("source", source);
  if (replace) body.set("replace", "on");
  if (restricted) body.set("restricted", "on");
  body.set("file", file);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.open("POST", url);
  request.setRequestHeader("Accept", "application/json");
  request.setRequestHeader("X-CSRFToken", settings().csrf);
  request.upload.addEventListener("progress", ({ loaded, total }) => report(loaded / total));
  return new Promise((resolve) => {
    request.addEventListener("loadend", () =>
      resolve(request.response?.error ?? (request.status ? words.failed : settings().cutShort)),
    );
    request.send(body);
  });
}
