// Finds places for tags so that none covers another. A rectangle is {x, y, width, height}.

const GAP = 2;

function overlaps(one, other) {
  const apartAcross = one.x >= other.x + other.width + GAP || other.x >= one.x + one.width + GAP;
  const apartDown = one.y >= other.y + other.height + GAP || other.y >= one.y + one.height + GAP;
  return !apartAcross && !apartDown;
}

/** The places worth trying: the wanted one, and those that touch a taken rectangle, all moved within the bounds. */
function candidates(wanted, taken, bounds) {
  const { width, height } = wanted;
  const margin = GAP + 0.01;
  const xs = [wanted.x, ...taken.flatMap((each) => [each.x - width - margin, each.x + each.width + margin])];
  const ys = [wanted.y, ...taken.flatMap((each) => [each.y - height - margin, each.y + each.height + margin])];
  const fitX = (x) => Math.max(bounds.x, Math.min(x, bounds.x + bounds.width - width));
  const fitY = (y) => Math.max(bounds.y, Math.min(y, bounds.y + bounds.height - height));
  return xs.flatMap((x) => ys.map((y) => ({ x: fitX(x), y: fitY(y), width, height })));
}

function nearestFree(wanted, taken, bounds) {
  const distance = ({ x, y }) => 2 * Math.abs(x - wanted.x) + Math.abs(y - wanted.y); // Up or down, rather than sideways.
  const free = candidates(wanted, taken, bounds).filter((place) => !taken.some((each) => overlaps(place, each)));
  return free.sort((one, other) => distance(one) - distance(other))[0];
}

/** For each wanted rectangle in turn, the nearest free place. The `obstacles` are covered only for lack of room. */
export function placeApart(rectangles, bounds, obstacles) {
  const placed = [];
  for (const wanted of rectangles) {
    placed.push(nearestFree(wanted, [...obstacles, ...placed], bounds) ?? nearestFree(wanted, placed, bounds) ?? wanted);
  }
  return placed;
}
