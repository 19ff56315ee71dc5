// How the avatar answers what is seen. It meets distress with calm, and never tells anyone what they feel.

const ANSWERS = new Map([
  ["neutral", ["friendly", "I’m here if you need me."]],
  ["happy", ["glad", "Lovely to have you here!"]],
  ["sad", ["gentle", "Take all the time you need."]],
  ["angry", ["calm", "Let’s take it one step at a time."]],
  ["fear", ["reassuring", "There’s no hurry. Go at your own pace."]],
  ["disgust", ["calm", "Not quite right? We can try another way."]],
  ["surprise", ["curious", "Oh! What’s that?"]],
]);
const WAITING = ["waiting", "Welcome."];
const GREETING = ["friendly", "Hello. Good to see you."];
const RESTING = ["resting", "Taking a rest."];
const LISTENING = ["listening", "Go on, I’m with you."];
const CARING_LABELS = ["sad", "fear", "disgust"];
const HOLD_MS = 2000; // Long enough to read the words.
const GREETING_MS = 4000;

const area = ({ box }) => (box ? box[2] * box[3] : 0);

/** Someone who has walked off stays in the readings for some seconds, with nothing to read. A poster is nobody. */
const isThere = ({ scenery, speaking, reason }) => !scenery && (speaking || !["no_face", "no_speech"].includes(reason));

/** Among those who face the device, or among all if nobody does: whoever speaks, or else the nearest. */
export function addressee(everyone) {
  const people = everyone.filter(isThere);
  const facing = people.filter((person) => person.facing);
  const nearestFirst = [...(facing.length ? facing : people)].sort((one, other) => area(other) - area(one));
  return nearestFirst.find((person) => person.speaking) ?? nearestFirst[0];
}

export class Manner {
  #answer = WAITING;
  #since = -Infinity;
  /** For each id in the latest reading, when that person first turned to the device. */
  #arrivals = new Map();

  /** The manner and the words for this moment, in milliseconds. */
  at(now, condition, people, person) {
    const arrived = people.filter(({ id, facing }) => facing !== false || this.#arrivals.has(id));
    this.#arrivals = new Map(arrived.map(({ id }) => [id, this.#arrivals.get(id) ?? now]));
    const wanted = condition === "paused" ? RESTING : this.#answerTo(person, now);
    const free = condition !== "live" || [WAITING, RESTING].includes(this.#answer) || now - this.#since >= HOLD_MS;
    if (wanted !== this.#answer && free) {
      this.#answer = wanted;
      this.#since = now;
    }
    return this.#answer;
  }

  /** Only a face that has just arrived is greeted. A voice alone gets a new id after each pause. */
  #answerTo(person, now) {
    if (!person) return WAITING;
    if (person.upset && !CARING_LABELS.includes(person.label)) return ANSWERS.get("angry");
    if (person.label !== "neutral" && ANSWERS.has(person.label)) return ANSWERS.get(person.label);
    if (person.speaking) return LISTENING;
    if (!this.#arrivals.has(person.id)) return WAITING;
    const isNew = person.box && now - this.#arrivals.get(person.id) < GREETING_MS;
    const hasSaidMore = ![WAITING, GREETING].includes(this.#answer) && this.#since >= this.#arrivals.get(person.id);
    return isNew && !hasSaidMore ? GREETING : ANSWERS.get("neutral");
  }
}
