// The map's controls: dates, topics, pointer and keyboard.

import { Cloud } from "./cloud.js";

// The largest topics get a colour each, and the rest share the last.
const COLOURS = [
  [47, 127, 193], [224, 108, 43], [52, 160, 98], [206, 62, 88], [140, 98, 200], [196, 160, 24],
  [28, 172, 180], [220, 116, 180], [146, 100, 62], [132, 168, 48], [88, 92, 214], [146, 142, 134],
];
const REST = COLOURS.length - 1;

const one = (selector) => document.querySelector(selector);
const [canvas, tip, first, last] = ["canvas", ".tip", "#first", "#last"].map(one);
const query = new URLSearchParams(location.search);
const element = (tag, textContent = "") => Object.assign(document.createElement(tag), { textContent });
const dayName = (day) => new Date(day).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

const answer = await fetch("/api/map");
const data = await answer.json();
if (!answer.ok) one("#shown").textContent = data.detail;
else if (!data.days.length) one("#shown").textContent = "No articles have been placed yet.";
else start();

function start() {
  const topics = data.topics.slice(0, REST);
  let chosen = data.topics.indexOf(query.get("topic"));
  if (chosen >= REST) topics[REST - 1] = data.topics[chosen];
  const groupOf = data.topics.map((topic) => (topics.includes(topic) ? topics.indexOf(topic) : REST));
  const groups = Uint8Array.from(data.topic, (topic) => groupOf[topic]);
  const cloud = Object.assign(new Cloud(canvas, data, groups), { colours: COLOURS });
  chosen = groupOf[chosen] ?? -1;

  const keys = [...topics, ...(data.topics.length > REST ? ["Smaller topics"] : [])].map((topic, group) => {
    const [key, swatch] = [element("button"), element("i")];
    swatch.style.background = `rgb(${COLOURS[group]})`;
    key.append(swatch, element("bdi", topic), element("small"));
    key.onclick = () => {
      chosen = chosen === group ? -1 : group;
      filter();
    };
    one(".legend").appendChild(element("li")).append(key);
    return key;
  });

  function filter() {
    const [from, to, counts] = [first.valueAsNumber, last.valueAsNumber, COLOURS.map(() => 0)];
    cloud.shown = [];
    data.day.forEach((day, i) => {
      if (day < from || day > to) return;
      counts[groups[i]]++;
      if (chosen < 0 || groups[i] === chosen) cloud.shown.push(i);
    });
    keys.forEach((key, group) => {
      key.ariaPressed = String(group === chosen);
      key.lastChild.textContent = counts[group].toLocaleString("en");
    });
    one("#first-day").textContent = first.ariaValueText = dayName(data.days[from]);
    one("#last-day").textContent = last.ariaValueText = dayName(data.days[to]);
    one("#shown").textContent = `${cloud.shown.length.toLocaleString("en")} of ${data.day.length.toLocaleString("en")} shown.`;
    cloud.placeLabels(topics);
    mark(-1);
    cloud.redraw();
  }

  let pause;
  function mark(point) {
    if (point === cloud.marked) return;
    cloud.marked = point;
    cloud.redraw();
    canvas.classList.toggle("over", point >= 0);
    tip.replaceChildren();
    clearTimeout(pause);
    if (point >= 0) pause = setTimeout(describe, 60, point);
  }

  async function describe(point) {
    const article = await (await fetch(`/api/articles/${data.content_id[point]}`)).json();
    if (point !== cloud.marked || !article.day) return;
    const facts = [dayName(article.day), article.source, data.topics[data.topic[point]]].filter(Boolean).join(" · ");
    tip.replaceChildren(element("bdi", article.title || article.text.slice(0, 140)), element("small", facts));
  }

  function open(point) {
    const reader = query.has("reader") ? `?${new URLSearchParams({ reader: query.get("reader") })}` : "";
    if (point >= 0) location.assign(`/articles/${data.content_id[point]}${reader}`);
  }

  function step(by) {
    const at = cloud.shown.indexOf(cloud.marked);
    mark(cloud.shown.at((at < 0 ? Math.min(by, 0) : at + by) % cloud.shown.length) ?? -1);
  }

  first.max = last.max = data.days.length - 1;
  last.value = last.max;
  first.oninput = last.oninput = ({ target }) => {
    if (first.valueAsNumber > last.valueAsNumber) first.value = last.value = target.value;
    filter();
  };
  one("#closer").onclick = () => cloud.magnify(1.4);
  one("#further").onclick = () => cloud.magnify(1 / 1.4);
  one("#deep").onclick = one("#flat").onclick = ({ target }) => {
    Object.assign(cloud, { flat: target.id === "flat", zoom: 1, shift: [0, 0] }).redraw();
    [one("#flat").ariaPressed, one("#deep").ariaPressed] = [String(cloud.flat), String(!cloud.flat)];
  };
  canvas.onkeydown = (event) => {
    const action = {
      ArrowLeft: () => cloud.drag(-24, 0, event.shiftKey),
      ArrowRight: () => cloud.drag(24, 0, event.shiftKey),
      ArrowUp: () => cloud.drag(0, -24, event.shiftKey),
      ArrowDown: () => cloud.drag(0, 24, event.shiftKey),
      "+": () => cloud.magnify(1.25),
      "=": () => cloud.magnify(1.25),
      "-": () => cloud.magnify(0.8),
      n: () => step(1),
      p: () => step(-1),
      Enter: () => open(cloud.marked),
    }[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  followPointers(cloud, mark, open);
  filter();
}

function followPointers(cloud, mark, open) {
  const held = new Map();
  const fromMiddle = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
  let travelled = 0;

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = held.size ? Infinity : 0;
    held.set(event.pointerId, [event.offsetX, event.offsetY]);
  };
  canvas.onpointermove = (event) => {
    const [was, now] = [held.get(event.pointerId), [event.offsetX, event.offsetY]];
    if (!was) return mark(cloud.pointAt(...now, 12));
    const other = [...held.values()].find((place) => place !== was);
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    held.set(event.pointerId, now);
    travelled += apart(was, now);
    if (other) cloud.magnify(apart(now, other) / (apart(was, other) || 1), fromMiddle(event));
    cloud.drag((now[0] - was[0]) / held.size, (now[1] - was[1]) / held.size, other || event.shiftKey);
  };
  canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointerup = (event) => {
    if (!held.delete(event.pointerId) || travelled > 6 || event.button) return;
    const finger = event.pointerType === "touch";
    const point = cloud.pointAt(event.offsetX, event.offsetY, finger ? 24 : 12);
    // A finger can't hover, so its first tap shows the title.
    if (finger && point !== cloud.marked) mark(point);
    else open(point);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    cloud.magnify(Math.exp(-event.deltaY / 500), fromMiddle(event));
  };
}
