// A second click or Enter while the next page loads does not send a form again.
const REPEAT_MS = 5000; // after that it may be meant: the load may have been stopped
let sentAt = new WeakMap();

// On the window, so that it comes after the listeners that send a form in their own way.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (event.timeStamp - (sentAt.get(form) ?? -Infinity) < REPEAT_MS) event.preventDefault();
  else sentAt.set(form, event.timeStamp);
});

addEventListener("pageshow", ({ persisted }) => persisted && (sentAt = new WeakMap()));
