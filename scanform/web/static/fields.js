// Help with filling forms in: people by name, marks at a key each, and dropped files.
"use strict";

async function suggestPeople(input) {
  const asked = input.value;
  const response = await fetch(`${input.dataset.suggest}&q=${encodeURIComponent(asked)}`);
  const { people } = await response.json();
  if (input.value === asked) {
    input.list.replaceChildren(...people.map(([id, name]) => new Option(name, id)));
  }
}

// Moves on once what is typed is a label, and the start of no other.
function moveOnFromMark(input) {
  const typed = input.value.toUpperCase();
  const labels = JSON.parse(input.dataset.labels).map((label) => label.toUpperCase());
  if (labels.includes(typed) && labels.filter((label) => label.startsWith(typed)).length === 1) {
    const fields = [...input.form.elements];
    fields[fields.indexOf(input) + 1].focus();
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.suggest) suggestPeople(target);
  if (target.dataset.labels) moveOnFromMark(target);
});

document.addEventListener("focusin", ({ target }) => {
  if (target.dataset?.labels) target.select();
});

// Scans can be dropped anywhere on their screen, but for on another file field.
for (const kind of ["dragover", "drop"]) {
  document.addEventListener(kind, (event) => {
    const field = document.querySelector("[data-drop]");
    if (!field || event.target.matches("[type=file]:not([data-drop])")) return;
    event.preventDefault();
    if (kind === "dragover" || !event.dataTransfer.files.length) return;
    if (busy) return say("Other files are still being sent; drop these again after them.", true);
    field.files = event.dataTransfer.files;
    field.form.requestSubmit();
  });
}
