// Sends forms without leaving the screen, so that a refused one keeps what was typed.
// The server makes all the HTML.
"use strict";

const UNREACHABLE = "scanform does not answer. Start it again, and open the address that it prints.";
let busy = false;
let refreshTimer;

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function say(sentence, isProblem) {
  const notice = document.createElement("div");
  notice.className = isProblem ? "notice problem" : "notice";
  notice.role = isProblem ? "alert" : "status";
  notice.textContent = sentence;
  document.getElementById("notices").replaceChildren(notice);
}

async function showRefusal(response) {
  const text = await response.text();
  const notices = parse(text).getElementById("notices");
  if (!notices) return say(text, true);
  document.getElementById("notices").replaceWith(notices);
  notices.querySelector("button")?.focus();
}

async function save(response) {
  const header = (name) => decodeURIComponent(response.headers.get(name));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = header("Scanform-Name");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  say(`Downloaded ${link.download}. ${header("Scanform-Notes")}`);
}

async function showScreen(response) {
  const next = parse(await response.text());
  const moved = new URL(response.url).pathname !== location.pathname;
  document.getElementById("screen").replaceWith(next.getElementById("screen"));
  document.title = next.title;
  history.replaceState(null, "", response.url);
  if (moved || document.querySelector("[data-one-look]")) scrollTo(0, 0);
  const first = document.querySelector("[autofocus]") ?? document.getElementById("main");
  first.focus({ preventScroll: true });
  announceScreen();
}

async function ask(address, options) {
  if (busy) return;
  busy = true;
  document.body.classList.add("busy");
  try {
    const response = await fetch(address, options);
    if (!response.ok) await showRefusal(response);
    else if (response.headers.has("Scanform-Name")) await save(response);
    else await showScreen(response);
  } catch {
    say(UNREACHABLE, true);
  } finally {
    busy = false;
    document.body.classList.remove("busy");
  }
}

function announceScreen() {
  document.dispatchEvent(new Event("screen"));
  planRefresh();
}

function planRefresh() {
  clearTimeout(refreshTimer);
  const part = document.querySelector("[data-refresh]");
  if (part) refreshTimer = setTimeout(refresh, part.dataset.refresh);
}

// Renews only the parts that follow the store, and keeps the keyboard's place in them.
async function refresh() {
  const screen = document.getElementById("screen");
  if (document.hidden) return planRefresh();
  try {
    const response = await fetch(location.href);
    if (!response.ok) return showRefusal(response);
    const next = parse(await response.text());
    if (!screen.isConnected) return;
    for (const part of screen.querySelectorAll("[data-live]")) {
      const fresh = next.getElementById(part.id);
      if (!fresh || fresh.isEqualNode(part)) continue;
      const stops = (within) => [...within.querySelectorAll("a, button")];
      const place = stops(part).indexOf(document.activeElement);
      part.replaceWith(fresh);
      stops(fresh)[place]?.focus({ preventScroll: true });
    }
    planRefresh();
  } catch {
    say(UNREACHABLE, true);
  }
}

function isTooLarge(form, body) {
  const files = [...body.values()].filter((value) => value instanceof File);
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return bytes > form.dataset.mostBytes || files.length > form.dataset.mostFiles;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  if (isTooLarge(form, body)) say(form.dataset.tooLarge, true);
  else ask(form.action, { method: "POST", body });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap], a[data-download]");
  if (link) {
    event.preventDefault();
    ask(link.href);
  } else if (event.target.closest("[data-reload]")) {
    ask(location.href);
  }
});

// Leaving in the middle of an upload would lose it.
addEventListener("beforeunload", (event) => {
  if (busy && document.querySelector("[data-drop]")?.files.length) event.preventDefault();
});

document.addEventListener("DOMContentLoaded", announceScreen);
