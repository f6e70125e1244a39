// What every page loads. Modules listen on the document, so they keep working when htmx replaces part of it.
import "./ask.js";
import "./clipboard.js";
import "./dialogs.js";
import "./dropping.js";
import "./filters.js";
import "./keyboard.js";
import "./slug.js";
import "./submitting.js";
import "./toast.js";

// A form that comes back with an error may lie below the fold.
const refused = document.querySelector('form .error[role="alert"]');
refused?.scrollIntoView({ block: "center" });
refused?.closest(".field")?.querySelector("input, select, textarea")?.focus({ preventScroll: true });
