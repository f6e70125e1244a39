export const byId = (id) => document.getElementById(id);

/** Call `handle(event, element)` for events in elements that match, now or later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(event, element);
  });
}

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Safari ends a composition before its last keydown, which only keyCode 229 gives away. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
