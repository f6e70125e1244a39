// What every page loads. Modules listen on the document, so they keep working when htmx replaces part of it.
import "./ask.js";
import "./clipboard.js";
import "./dialogs.js";
import "./dropping.js";
import "./keyboard.js";
import "./slug.js";
import "./toast.js";
