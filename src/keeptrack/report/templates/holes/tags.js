// IDs written over a map or chart, none on top of another.
"use strict";

const TAG = { height: 16, letterWidth: 8.4, padding: 6, gap: 3 };

// Places for a tag's middle, in steps of its own size from the point that it names.
const ON = [[0, 0]];
const AROUND = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];

const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

// Each wish has an `id`, a `text`, `points` that it could name and `sides` of them, both in order of preference,
// and perhaps a `radius` to keep free round the point. Earlier wishes choose first, and one that finds no room is left
// out. `obstacles` are boxes to keep clear.
function placeTags(wishes, room, obstacles = []) {
  const placed = [];
  for (const wish of wishes) {
    const [width, height] = [TAG.padding + TAG.letterWidth * wish.text.length, TAG.height];
    const gap = TAG.gap + (wish.radius ?? 0);
    const boxes = wish.points.flatMap(([x, y]) =>
      wish.sides.map(([right, down]) => ({
        x: Math.min(Math.max(x + right * (width / 2 + gap), width / 2), room.width - width / 2),
        y: Math.min(Math.max(y + down * (height / 2 + gap), height / 2), room.height - height / 2),
        width,
        height,
      })),
    );
    const isFree = (box) => !placed.some((other) => overlap(box, other));
    const isClear = (box) => !obstacles.some((other) => other.id !== wish.id && overlap(box, other));
    const box = boxes.find((one) => isFree(one) && isClear(one)) ?? boxes.find(isFree);
    if (box) placed.push({ ...wish, ...box });
  }
  return placed;
}

// Tags are kept from one drawing to the next, so that a click or the keyboard's focus outlasts a change of map.
function drawTags(layer, placed, tagName = "span") {
  const spare = groupBy([...layer.children], (tag) => Number(tag.dataset.id));
  for (const { id, text, x, y, width, colour } of placed) {
    const tag = spare.get(id)?.shift() ?? layer.appendChild(make(tagName));
    tag.dataset.id = id;
    tag.textContent = text;
    tag.classList.toggle("picked", id === state.picked);
    Object.assign(tag.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, borderColor: colour });
  }
  for (const tag of [...spare.values()].flat()) tag.remove();
}

const tagAt = (x, y) => Number(document.elementFromPoint(x, y)?.closest(".tags [data-id]")?.dataset.id);
const pickedFirst = (items) => items.toSorted((a, b) => (b.id === state.picked) - (a.id === state.picked));
