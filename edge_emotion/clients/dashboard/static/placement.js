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

/** For each wanted rectangle in turn, the nearest free place. A tag moves up or down rather than sideways. */
export function placeApart(rectangles, bounds, obstacles = []) {
  const taken = [...obstacles];
  for (const wanted of rectangles) {
    const distance = ({ x, y }) => 2 * Math.abs(x - wanted.x) + Math.abs(y - wanted.y);
    const places = candidates(wanted, taken, bounds).sort((one, other) => distance(one) - distance(other));
    taken.push(places.find((place) => !taken.some((each) => overlaps(place, each))) ?? places[0]);
  }
  return taken.slice(obstacles.length);
}
