// @ts-check
// Keeps the picture's pinned parts in view. An axis also keeps its size, or zooming in would leave
// no room beside it. Pairs are indexed by direction: 0 is to the right, and 1 is down.

/** @type {(box: DOMRect) => { start: number[], size: number[] }} */
const extent = (box) => ({ start: [box.x, box.y], size: [box.width, box.height] });

/** @type {(direction: number, shift: number, factor: number) => string} */
const transform = (direction, shift, factor) =>
  direction ? `matrix(1,0,0,${factor},0,${shift})` : `matrix(${factor},0,0,1,${shift},0)`;

/**
 * The labels of an axis that runs in the direction `along`.
 * @param {SVGGraphicsElement} axis
 * @param {number} along
 */
function labelsOf(axis, along) {
  return all(":scope > text:not([transform])", SVGTextElement, axis).map((text) => {
    const { start, size } = extent(text.getBBox());
    const anchor = (along ? text.y : text.x).baseVal[0]?.value ?? 0;
    return { text, anchor, start: start[along], size: size[along], until: Number(text.dataset.until ?? -Infinity) };
  });
}

/**
 * Shows the `labels` that fit whole between `low` and `high`, since half of "120" reads as 20.
 * @param {ReturnType<typeof labelsOf>} labels
 * @param {number} along
 * @param {number} shrink
 * @param {number} low
 * @param {number} high
 */
function placeLabels(labels, along, shrink, low, high) {
  for (const { text, anchor, start, size, until } of labels) {
    const at = Math.max(anchor + (start - anchor) * shrink, Math.min(low, until - size * shrink));
    const isWhole = at > low - 1 && at + size * shrink < high + 1;
    text.classList.toggle("cut", !isWhole);
    if (isWhole) text.style.transform = transform(along, at - start * shrink, shrink);
  }
}

/**
 * A function that places the pinned parts of `svg`, with each axis shrunk by a factor.
 * @param {SVGSVGElement} svg
 * @returns {(scale: number, shrink: number) => void}
 */
function pinning(svg) {
  const frame = extent(svg.viewBox.baseVal);
  /** The width that axes take at the left, and their height at the top. */
  const gutter = [0, 0];
  const parts = all("[data-pinned]", SVGGraphicsElement).map((part) => {
    const [across, along] = part.dataset.pinned === "left" ? [0, 1] : [1, 0];
    const { start, size } = extent(part.getBBox());
    const depth = start[across] + size[across] - frame.start[across];
    const isAxis = size[along] > frame.size[along] / 2 && depth < frame.size[across] / 2;
    if (isAxis) gutter[across] = Math.max(gutter[across], depth);
    return { part, across, along, isAxis, labels: isAxis ? labelsOf(part, along) : [] };
  });

  return (scale, shrink) => {
    // What a shrunken axis no longer needs of its gutter is pushed out of the stage.
    const spare = gutter.map((depth) => depth * (1 - shrink));
    svg.style.margin = `${-spare[1] * scale}px 0 0 ${-spare[0] * scale}px`;
    const scrolled = [stage.scrollLeft, stage.scrollTop].map((pixels, i) => pixels / scale + spare[i]);
    const view = [stage.clientWidth / scale, stage.clientHeight / scale];
    for (const { part, across, along, isAxis, labels } of parts) {
      const factor = isAxis ? shrink : 1;
      part.style.transform = transform(across, scrolled[across] + frame.start[across] * (1 - factor), factor);
      const edge = frame.start[along] + scrolled[along];
      placeLabels(labels, along, shrink, edge + gutter[along] * shrink, edge + view[along]);
    }
  };
}
