'use strict';
// Finds and makes elements. A string always becomes a text node, so a trace cannot carry markup.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector of an element that page.html has
 * @returns {T}
 */
function find(selector) {
  return /** @type {T} */ (document.querySelector(selector));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * A button that looks like a link.
 * @param {string} text
 * @param {() => void} action
 * @param {string} [id]
 */
function link(text, action, id) {
  const button = element('button', 'link', text);
  if (id) button.id = id;
  button.onclick = action;
  return button;
}

module.exports = { element, find, link, shape };
