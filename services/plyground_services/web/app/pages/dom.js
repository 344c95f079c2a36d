// Making elements. A string that is given as a child is always text, and never markup.
import { sentence } from "./words.js";

/**
 * An element's children may be nested in lists. `false`, `null`, `undefined` and "" are left out.
 * @typedef {Node | string | number | false | null | undefined | Child[]} Child
 */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const TOAST_MS = 6000;

/**
 * An HTML element. An attribute whose name starts with "on" is a listener, as in `onclick`.
 * @param {string} tag
 * @param {object} attributes
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** The same for an SVG element. */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...flattened(children));
  return element;
}

function flattened(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

/** For each element that holds the focus for a control that has gone, that control's name. */
const lostControls = new WeakMap();

/**
 * Replace an element's children. If one had the focus, the new control of its name gets it.
 * While there is none, an element that has a `tabindex` keeps the focus itself.
 */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const hadFocus = element.contains(focused);
  element.replaceChildren(...flattened(children));
  if (!hadFocus) return;
  const name = focused === element ? lostControls.get(element) : focused.name;
  lostControls.set(element, name);
  const control = name && element.querySelector(`[name="${CSS.escape(name)}"]:not(:disabled)`);
  (control || element).focus({ preventScroll: true });
}

/** Fill a status. A screen reader reads it out whenever it is written, even with the same words. */
export function announce(element, text) {
  if (element.textContent !== text) fill(element, text);
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", name: label, onclick, ...attributes }, label);
}

/** A control with its label above it. */
export function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/** A list to choose from. Each option is a value and its label. */
export function select(name, options, chosen) {
  const elements = options.map(([value, label]) =>
    html("option", { value, selected: value === chosen }, label),
  );
  return html("select", { name }, elements);
}

/** A docstring's paragraphs. A list or an indented example keeps its lines. */
export function paragraphs(text) {
  return text.split("\n\n").map((paragraph) => {
    const hasLines = /^( |- |\* )/m.test(paragraph);
    return html("p", { class: hasLines && "lines" }, withCode(paragraph));
  });
}

/** A docstring's text, with what is between backticks set as code. */
export function withCode(text) {
  const parts = text.split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 === 0 ? part : html("code", {}, part)));
}

/** A paragraph in small grey print. */
export function note(text) {
  return html("p", { class: "soft" }, text);
}

/** A box in the middle of an otherwise empty page. */
export function notice(heading, text, ...more) {
  return html("section", { class: "notice" }, html("h1", {}, heading), html("p", {}, text), more);
}

let toastTimer;

/** Show a message at the bottom of the window for a few seconds. */
export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = sentence(text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), TOAST_MS);
}

/** Open a modal dialog, which leaves the document when it is closed. */
export function openDialog(label, ...children) {
  const dialog = html("dialog", { "aria-label": label, onclose: () => dialog.remove() }, children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/**
 * Ask a question in a dialog. The answer is a choice's value, or undefined if it is cancelled.
 * @param {string} question
 * @param {{label: string, value: *, picture?: Node}[]} choices
 */
export function ask(question, choices) {
  return new Promise((resolve) => {
    function answer(value) {
      resolve(value);
      dialog.close();
      dialog.remove();
    }
    const buttons = choices.map(({ label, value, picture }) => {
      const element = button(label, () => answer(value), {
        class: picture ? "pictured" : "primary",
      });
      if (picture) element.prepend(picture);
      return element;
    });
    buttons.push(button("Cancel", () => answer()));
    const dialog = openDialog(
      question,
      html("p", {}, question),
      html("div", { class: "buttons" }, buttons),
    );
    dialog.addEventListener("close", () => resolve());
  });
}

/** Ask whether to go ahead. `verb` is the label of the button that does. */
export function confirmed(question, verb) {
  return ask(question, [{ label: verb, value: true }]);
}
