// Shows one slide at a time, as large as the screen allows. The address ends in the slide's number.
const slides = [...document.querySelectorAll("section")];
const LARGEST_FONT = 30; // in pixels, on a screen that is 720 high
const SMALLEST_FONT = 8;
const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };

function currentIndex() {
  const number = Number(location.hash.slice(1)) || 1;
  return Math.min(Math.max(number, 1), slides.length) - 1;
}

// Every size on a slide is in ems, so shrinking its font until nothing overflows fits all of it.
function fit(content) {
  const screenScale = Math.min(innerWidth / 1280, innerHeight / 720);
  for (let font = LARGEST_FONT; font >= SMALLEST_FONT; font -= 1) {
    content.style.fontSize = `${font * screenScale}px`;
    const overflows = content.scrollHeight > content.clientHeight || content.scrollWidth > content.clientWidth;
    if (!overflows) return;
  }
}

function show() {
  const index = currentIndex();
  slides.forEach((slide, position) => slide.hidden = position !== index);
  fit(slides[index].querySelector("main"));
}

function step(by) {
  location.hash = Math.min(Math.max(currentIndex() + by, 0), slides.length - 1) + 1;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in STEPS) {
    event.preventDefault();
    step(STEPS[event.key]);
  } else if (event.key === "n") {
    document.body.classList.toggle("with-notes");
    show();
  }
});
addEventListener("click", (event) => {
  if (event.target.dataset.step) step(Number(event.target.dataset.step));
});
for (const name of ["hashchange", "resize", "load"]) addEventListener(name, show);
show();
