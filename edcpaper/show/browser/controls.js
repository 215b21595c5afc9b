// What both panels read their controls with.

// The named inputs, outputs and pictures of a panel.
function partsOf(root) {
  // A notebook moves between its cells on the arrow keys, which here must move the controls.
  root.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  root.querySelectorAll("input").forEach(ignoreScrolling);
  return Object.fromEntries([...root.querySelectorAll("[name]")].map((part) => [part.getAttribute("name"), part]));
}

// The value of each control by its name, as a number where it is one.
function settingsOf(root) {
  const settings = {};
  for (const { name, value } of root.querySelectorAll("input, select"))
    settings[name] = isNaN(value) ? value : Number(value);
  return settings;
}

// Shows a range input's value beside it, and tells a screen reader the same.
function caption(input, words) {
  input.parentNode.querySelector("b").textContent = words;
  input.setAttribute("aria-valuetext", words);
}

// An exercise's button puts every control where the page had it, but for those in the exercise's
// `data-start`. It then calls `start` with those settings, and repeats the exercise above the panel.
function offerExercises(root, start) {
  const opening = settingsOf(root);
  const task = root.querySelector(".edc-task");
  document.querySelectorAll(`#${root.id}-exercises li`).forEach((exercise, n) => {
    const button = exercise.querySelector("button");
    button.ariaLabel = `Set up: ${exercise.querySelector("b").textContent}`;
    button.onclick = () => {
      const settings = { ...opening, ...JSON.parse(exercise.dataset.start) };
      for (const control of root.querySelectorAll("input, select")) control.value = settings[control.name];
      start(settings);
      task.innerHTML = `<b>${n + 1}.</b> ${exercise.querySelector("span").innerHTML}`;
      task.hidden = false;
      task.focus({ preventScroll: true });
      root.scrollIntoView();
    };
  });
}
