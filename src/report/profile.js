// Zooms and searches the flame graph. It reads names, and never writes one.
const graph = document.getElementById("graph");
const found = document.getElementById("found");
// Places are written to seven digits.
const ROUNDING = 3e-7;

/** @typedef {{ element: HTMLElement, x: number, end: number, y: number }} Box */

/** @type {Box[]} */
const boxes = Array.from(graph.children, (element) => {
  const [x, width, y] = ["--x", "--w", "--y"].map((name) => Number(element.style.getPropertyValue(name)));
  return { element, x, end: x + width, y };
});

/** @param {Box} chosen */
function zoomTo(chosen) {
  let deepest = 0;
  for (const box of boxes) {
    box.element.hidden = box.end <= chosen.x + ROUNDING || box.x >= chosen.end - ROUNDING;
    if (!box.element.hidden) deepest = Math.max(deepest, box.y);
  }
  graph.style.setProperty("--from", String(chosen.x));
  graph.style.setProperty("--span", String(chosen.end - chosen.x));
  graph.style.setProperty("--rows", String(deepest + 1));
}

/** @param {string} text */
function search(text) {
  const matches = [];
  for (const box of boxes) {
    const { classList, title } = box.element;
    const isMatch = text !== "" && classList.contains("frame") && title.split("\n", 2).join().toLowerCase().includes(text);
    if (classList.toggle("found", isMatch)) matches.push(box);
  }
  // A match under another is counted once.
  let [share, reached] = [0, 0];
  for (const box of matches.sort((left, right) => left.x - right.x)) {
    share += Math.max(0, box.end - Math.max(box.x, reached));
    reached = Math.max(reached, box.end);
  }
  found.textContent = text === "" ? "" : `${(100 * share).toFixed(1)}% of the time`;
}

graph.addEventListener("click", (event) => {
  const chosen = boxes.find((box) => box.element === event.target);
  if (chosen) zoomTo(chosen);
});
document.getElementById("search").addEventListener("input", (event) => search(event.target.value.toLowerCase()));
