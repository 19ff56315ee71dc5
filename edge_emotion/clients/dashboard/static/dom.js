// Small changes to the page. Elements stay in place, so that focus and a screen reader's place do too.
// Text only ever goes in as text.

export const find = (selector, within = document) => within.querySelector(selector);

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Write a message, with all that is between backticks as code. */
export function writeWithCode(element, text) {
  if (element.dataset.text === text) return;
  element.dataset.text = text;
  const parts = text.split(/`([^`]+)`/).map((part, index) => {
    if (index % 2 === 0) return part;
    const code = document.createElement("code");
    code.textContent = part;
    return code;
  });
  element.replaceChildren(...parts);
}

/** Write the text, or hide the element if there is none. */
export function writeOrHide(element, text) {
  element.hidden = !text;
  write(element, text || "");
}

export function mark(element, marks) {
  for (const [name, value] of Object.entries(marks)) {
    if (element.dataset[name] !== String(value ?? "")) element.dataset[name] = value ?? "";
  }
}

function copyOf(template) {
  const root = document.getElementById(template).content.firstElementChild;
  return document.importNode(root.localName === "svg" ? root.firstElementChild : root, true);
}

/** Keep one copy of the template in `parent` for each item, and `fill` it with (element, item, isNew). */
export function repeat(parent, template, items, fill, keyOf = (_, index) => index) {
  const wanted = new Map(items.map((item, index) => [String(keyOf(item, index)), item]));
  for (const child of [...parent.children]) if (!wanted.has(child.dataset.key)) child.remove();
  const present = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  for (const [key, item] of wanted) {
    const element = present.get(key) ?? parent.appendChild(copyOf(template));
    mark(element, { key });
    fill(element, item, !present.has(key));
  }
}
