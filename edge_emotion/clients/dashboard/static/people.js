// A card for each person: the scores, what each channel says, and why.

import { find, mark, repeat, write, writeOrHide } from "./dom.js";
import { SECONDS } from "./history.js";
import { LABELS, doings, percent, pose, valenceAndArousal, verdict, why } from "./wording.js";

const CROWD = 3; // With this many people the cards fold, so that all of them are on the screen.
const WIDTH = 600;
const HEIGHT = 20;

function outline(samples, label) {
  const newest = samples.at(-1).time;
  const x = ({ time }) => Math.round(WIDTH * (1 - (newest - time) / SECONDS));
  const tops = samples.map((sample) => `${x(sample)},${(HEIGHT * (1 - (sample.scores?.[label] ?? 0))).toFixed(1)}`);
  return `${x(samples[0])},${HEIGHT} ${tops.join(" ")} ${WIDTH},${HEIGHT}`;
}

function fillScores(card, person, { samples }) {
  const sampled = String(samples.at(-1).time);
  repeat(find("tbody", card), "score", LABELS, (row, label) => {
    if (row.dataset.sampled !== sampled) find("polygon", row).setAttribute("points", outline(samples, label));
    mark(row, { label, sampled, held: label === person.label });
    write(find("th", row), label);
    find(".bar", row).style.setProperty("--share", percent(person.scores?.[label] ?? 0));
    write(find(".figure", row), person.scores ? percent(person.scores[label]) : "–");
  });
  write(find(".affect", card), person.scores ? valenceAndArousal(person) : "no scores without evidence");
}

function fillChannels(card, person) {
  repeat(find(".channels", card), "channel", ["face", "voice", "words"], (element, name) => {
    const channel = person[name];
    const says = channel?.label ? `${channel.label} ${percent(channel.scores[channel.label])}` : "unsure";
    mark(element, { label: channel?.label });
    write(find("dt", element), name);
    write(find("b", element), channel ? says : "no evidence");
    write(find("span", element), channel ? ` weight ${percent(channel.weight)}` : "");
  });
  find(".conflict", card).hidden = !person.conflict;
}

function fillWords(card, person, { said }) {
  writeOrHide(find(".why", card), why(person.reason));
  writeOrHide(find(".explanation", card), person.explanation);
  find(".unexplained", card).hidden = "explanation" in person;
  writeOrHide(find(".said", card), said && `“${said}”`);
  find(".cues", card).hidden = !person.cues?.length;
  repeat(find(".cues", card), "note", person.cues ?? [], (item, cue) => write(item, `${cue.channel}: ${cue.text}`));
}

/** An empty room is claimed only for the devices that give something now. A file may lack picture or sound. */
function countText({ reading, daemon, condition }) {
  if (!reading) return condition === "blind" ? "not known" : "no readings";
  const count = reading.people.filter((person) => !person.scenery).length;
  if (count) return count === 1 ? "1 person" : `${count} people`;
  const works = (device, measure) => measure !== null && daemon.setup[device] !== false && !daemon.dead_devices.includes(device);
  const ways = [works("camera", reading.frame_rate) && "seen", works("microphone", reading.level_db) && "heard"].filter(Boolean);
  return ways.length ? `nobody ${ways.join(" or ")}` : "not known";
}

/** A card that the reader has opened or folded stays so. */
function foldInCrowd(card, isNew, isCrowd) {
  if (isNew) find("summary", card).onclick = () => mark(card, { chosen: true });
  if (!card.dataset.chosen && (isNew || isCrowd)) card.open = !isCrowd;
}

export function drawPeople(state, history) {
  const people = state.reading?.people ?? [];
  find("#people-empty").hidden = people.length > 0;
  write(find("#count"), countText(state));

  repeat(find("#people"), "person", people, (card, person, isNew) => {
    const lane = history.lanes.get(person.id);
    foldInCrowd(card, isNew, people.length >= CROWD);
    mark(card, { label: person.label, upset: person.upset });
    write(find(".id", card), person.id);
    write(find(".verdict", card), verdict(person));
    write(find(".doing", card), [...doings(person), ...(person.box ? [] : ["unseen"])].join(", "));
    writeOrHide(find(".pose", card), pose(person));
    fillScores(card, person, lane);
    fillChannels(card, person);
    fillWords(card, person, lane);
  }, (person) => person.id);
}
