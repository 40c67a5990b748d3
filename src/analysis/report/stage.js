// @ts-check
// The frame around the picture. The page joins this, pins.js, viewer.js and player.js in one script.
"use strict";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

const [stage] = all(".stage", HTMLDivElement);
const [picture] = all(".stage > svg", SVGSVGElement);

/** Leaves room for the caption and the controls on the first screen, or at least on the stage's. */
function fitScreen() {
  const { top, bottom } = stage.getBoundingClientRect();
  const below = all(".controls", HTMLDivElement)[0].getBoundingClientRect().bottom - bottom;
  const room = document.documentElement.clientHeight - below - 8;
  stage.style.setProperty("--room", `${Math.max(room - top - scrollY, Math.min(room, 200), 100)}px`);
}

/**
 * Where the script left each box that follows the plan. One that is elsewhere was moved by the reader.
 * @type {Map<Element, string>}
 */
const steered = new Map();
/** @type {(box: Element) => string} */
const position = (box) => `${box.scrollLeft} ${box.scrollTop}`;
/** @type {(box: Element) => boolean} */
const follows = (box) => !steered.has(box) || steered.get(box) === position(box);

/**
 * Calls `scroll`, which moves `box`, without taking that for the reader's doing.
 * @param {Element} box
 * @param {() => void} scroll
 */
function steer(box, scroll) {
  const followed = follows(box);
  scroll();
  if (followed) steered.set(box, position(box));
}

addEventListener("resize", fitScreen);
fitScreen();
