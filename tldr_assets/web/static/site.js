// Every form works without this. With it, ratings and edits keep your place, and a request is tried as you type.

const said = document.querySelector("#said");
let silence;

function say(words) {
  said.textContent = words;
  clearTimeout(silence);
  silence = setTimeout(() => (said.textContent = ""), 5000);
}

async function fetchPage(address, options) {
  const answer = await fetch(address, { headers: { Accept: "text/html" }, ...options });
  if (new URL(answer.url).pathname === "/login") location.reload();
  return { ok: answer.ok, page: new DOMParser().parseFromString(await answer.text(), "text/html") };
}

const fields = (form, button) => new URLSearchParams(new FormData(form, button));
// A field named `action` hides the form's property of that name.
const post = (form, body) => fetchPage(form.getAttribute("action"), { method: "POST", body });
const fault = (page) => page.querySelector(".lede")?.textContent ?? "That didn't work.";
const unreachable = () => say("The site can't be reached, so that may not have been saved.");

function show(page) {
  const focused = document.activeElement?.id;
  const drafts = [...document.querySelectorAll("main details[open] textarea")];
  document.querySelector("main").replaceChildren(...page.querySelector("main").childNodes);
  for (const draft of drafts) {
    const box = document.getElementById(draft.id);
    if (box) [box.value, box.closest("details").open] = [draft.value, true];
  }
  document.getElementById(focused)?.focus({ preventScroll: true });
  followRebuild().catch(unreachable);
}

let following = false;

async function followRebuild() {
  if (following || !document.querySelector("[data-building]")) return;
  following = true;
  let progress;
  try {
    do progress = await (await fetch("/api/rebuild?wait=10")).json();
    while (progress.building);
  } finally {
    following = false;
  }
  if (document.querySelector("[data-live]")) show((await fetchPage(location.href)).page);
  else document.querySelector("[data-building]")?.remove();
  if (!document.querySelector("[data-building]")) {
    say(progress.failure ? `The rebuild failed. ${progress.failure}` : "The report is up to date.");
  }
}

async function submitInPlace(form, button) {
  const { ok, page } = await post(form, fields(form, button));
  if (!ok) return say(fault(page));
  if (button?.name === "kind") {
    for (const each of form.querySelectorAll("button")) each.ariaPressed = String(each === button);
    return say("Noted. Later reports will learn from it.");
  }
  const note = form.closest("details");
  note?.removeAttribute("open");
  note?.querySelector("summary").focus();
  show(page);
}

// One trial at a time, and then one more if the words have changed meanwhile.
function tryAsTyped(form) {
  const results = document.querySelector("#backtest");
  let pause, running, tried;

  async function backtest() {
    const body = fields(form);
    if (running || String(body) === tried || !(body.get("title") + body.get("text")).trim()) return;
    [running, results.ariaBusy] = [true, "true"];
    try {
      const { page } = await post(form, body);
      tried = String(body);
      const fresh = page.querySelector("#backtest");
      if (fresh) results.replaceChildren(...fresh.childNodes);
      say(fresh ? results.querySelector("[data-verdict]").textContent : fault(page));
    } catch {
      return unreachable();
    } finally {
      [running, results.ariaBusy] = [false, "false"];
    }
    backtest();
  }

  form.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(backtest, 500);
  });
  form.addEventListener("submit", (event) => {
    if (event.submitter?.name === "save") return;
    event.preventDefault();
    tried = null;
    backtest();
  });
  backtest();
}

document.addEventListener("submit", (event) => {
  if (!("inPlace" in event.target.dataset)) return;
  event.preventDefault();
  submitInPlace(event.target, event.submitter).catch(unreachable);
});

document.querySelectorAll("[data-backtest]").forEach(tryAsTyped);
const current = document.querySelector(".bar [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 2;
followRebuild().catch(unreachable);
