// A finger that lands on a slider may only be on its way down the page, yet browsers move the handle
// at once. So a touch counts once it slides sideways or lifts, and is undone if the page scrolls.
function ignoreScrolling(input) {
  const SIDEWAYS = 10; // pixels
  let touch; // where it began, while its purpose is still unknown

  function accept() {
    const moved = touch && input.value !== touch.value;
    touch = undefined;
    if (moved) input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  input.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") touch = { value: input.value, x: event.clientX, y: event.clientY };
  });
  input.addEventListener("input", (event) => touch && event.stopImmediatePropagation(), { capture: true });
  input.addEventListener("pointermove", (event) => {
    if (touch && Math.abs(event.clientX - touch.x) > Math.max(SIDEWAYS, Math.abs(event.clientY - touch.y))) accept();
  });
  input.addEventListener("pointerup", accept);
  input.addEventListener("pointercancel", () => {
    if (touch) input.value = touch.value;
    touch = undefined;
  });
}
