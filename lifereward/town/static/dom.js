// Building elements. A string only ever becomes a text node or an attribute's value.

export const $ = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") for (const [name, v] of Object.entries(value)) node.style.setProperty(name, v);
    else if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const quiet = (text) => html("p", { class: "quiet" }, text);

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Replaces a node's children. The keyboard's focus goes to the new element with the same data-key.
export function fill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...present(children));
  if (key) [...node.querySelectorAll("[data-key]")].find((n) => n.dataset.key === key)?.focus({ preventScroll: true });
}

// Returns the function that shows a panel by its id.
export function tabs(list) {
  const all = [...list.children];
  const show = (id) => {
    for (const tab of all) {
      const own = tab.getAttribute("aria-controls");
      tab.setAttribute("aria-selected", own === id);
      tab.tabIndex = own === id ? 0 : -1;
      $(own).hidden = own !== id;
    }
  };
  all.forEach((tab, place) => {
    tab.addEventListener("click", () => show(tab.getAttribute("aria-controls")));
    tab.addEventListener("keydown", (event) => {
      const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (!by) return;
      const next = all.at((place + by) % all.length);
      next.focus();
      next.click();
    });
  });
  all[0].click();
  return show;
}
