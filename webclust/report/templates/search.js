const box = document.getElementById("search"), status = document.getElementById("found");
const folders = [...document.querySelectorAll("#folders details")].reverse();
const items = [...document.querySelectorAll("#folders li")];
let texts, timer;

function search() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  texts ??= items.map(item => `${item.closest("details").dataset.name} ${item.textContent}`.toLowerCase());
  let found = 0;
  items.forEach((item, n) => {
    item.hidden = !words.every(word => texts[n].includes(word));
    found += !item.hidden;
  });
  for (const folder of folders) {
    folder.hidden = !folder.querySelector("li:not([hidden])");
    folder.open = words.length > 0 && found <= 2000;  // laying out more than that stalls the page
  }
  status.textContent = words.length ? `${found.toLocaleString("en")} of ${items.length.toLocaleString("en")} match` : "";
}

box.addEventListener("input", () => { clearTimeout(timer); timer = setTimeout(search, 120); });
for (const link of document.querySelectorAll("svg a")) {
  link.addEventListener("click", () => {
    if (box.value) { box.value = ""; search(); }
    document.querySelector(link.getAttribute("href")).open = true;
  });
}
