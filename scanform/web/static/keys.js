// One key for each answer, and never an answer to a question that was not seen.
"use strict";

// A second press of a key or of the mouse comes sooner than this; a look at a scan takes longer.
const LOOK_MILLISECONDS = 400;
let lookTimer;

document.addEventListener("screen", async () => {
  clearTimeout(lookTimer);
  const question = document.querySelector("[data-one-look]");
  if (!question) return;
  await Promise.allSettled([...question.querySelectorAll("img")].map((image) => image.decode()));
  // No frame is drawn while the tab is hidden.
  requestAnimationFrame(() => {
    performance.mark("shown");
    lookTimer = setTimeout(() => question.classList.add("seen"), LOOK_MILLISECONDS);
  });
});

function isUnseen(element) {
  const question = element.closest("[data-one-look]");
  return question && !question.classList.contains("seen");
}

// On the way down, so that it comes before the form is sent.
document.addEventListener(
  "submit",
  (event) => {
    if (isUnseen(event.target)) event.preventDefault();
  },
  true,
);

function pressKey(event) {
  const name = event.key === " " ? "space" : event.key.toLowerCase();
  const owner = [...document.querySelectorAll("[aria-keyshortcuts]")].find((element) =>
    element.getAttribute("aria-keyshortcuts").toLowerCase().split(" ").includes(name),
  );
  const typed = document.querySelector("[data-digits]");
  if (owner) {
    event.preventDefault();
    if (event.repeat) return;
    if (owner === typed) typed.focus();
    else owner.click();
  } else if (typed && /^\d$/.test(name) && !event.repeat && !isUnseen(typed)) {
    typed.focus();
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const command = event.ctrlKey || event.metaKey;
  if (event.repeat && (key === "Enter" || key === " ") && !target.matches("textarea")) {
    event.preventDefault();
  } else if (key === "Enter" && command) {
    if (!event.repeat) target.form?.querySelector("[data-control-enter]")?.click();
  } else if (target.matches("input, select, textarea")) {
    if (key === "Escape") document.getElementById("main").focus({ preventScroll: true });
  } else if (!command && !event.altKey && !document.querySelector("dialog[open]")) {
    const works = (key === "Enter" || key === " ") && target.matches("a, button, summary");
    if (!works) pressKey(event);
  }
});

document.addEventListener("click", (event) => {
  // By the second click, another row's button may lie under the pointer.
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
  if (event.target.closest("[data-whole-page]")) document.querySelector("dialog").showModal();
  if (event.target.closest("[data-turn]")) {
    const figure = document.querySelector(".turnable");
    figure.dataset.turns = (Number(figure.dataset.turns ?? 0) + 1) % 4;
  }
});
