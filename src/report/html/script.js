"use strict";
// Filters the page. Exhibit text is only ever read and written as textContent.
const MOST_FOUND = 300;
const byId = (id) => document.getElementById(id);
const items = Array.from(document.querySelectorAll("[data-verdict]"));
let texts;
let overflow;

function rowFor(line) {
  const [verdict, name, note] = line.split("\t");
  const row = document.createElement("tr");
  const badge = row.insertCell().appendChild(document.createElement("span"));
  badge.className = `badge ${verdict}`;
  badge.textContent = verdict;
  for (const text of [name, note, ""]) row.insertCell().textContent = text;
  return row;
}

function filter() {
  texts ??= items.map((item) => item.textContent.toLowerCase());
  overflow ??= byId("overflow").textContent.split("\n").filter(Boolean);
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdict = byId("verdict").value;
  const isFiltered = words.length > 0 || verdict !== "";
  const hasWords = (text) => words.every((word) => text.includes(word));

  items.forEach((item, at) => {
    item.hidden = !(item.dataset.verdict.includes(verdict) && hasWords(texts[at]));
  });
  const found = isFiltered ? overflow.filter((line) => line.startsWith(verdict) && hasWords(line.toLowerCase())) : [];
  byId("found").replaceChildren(...found.slice(0, MOST_FOUND).map(rowFor));
  for (const section of document.querySelectorAll("section:not(#method)")) {
    section.hidden = !section.querySelector("[data-verdict]:not([hidden]), #found tr");
  }

  // The notice is printed too, so that a filtered copy cannot pass for the whole report.
  const count = (selector) => document.querySelectorAll(`${selector}:not([hidden])`).length;
  const more = found.length > MOST_FOUND ? ` (${(found.length - MOST_FOUND).toLocaleString("en")} not listed)` : "";
  const inRegister = (count("#register [data-verdict]") + found.length).toLocaleString("en");
  byId("status").textContent = `Filtered view: ${count("article")} under Findings, ${inRegister} in the register${more}.`;
  byId("status").hidden = !isFiltered;
}

function clearFilter() {
  byId("search").value = byId("verdict").value = "";
  filter();
}

byId("filters").hidden = false;
byId("filters").addEventListener("input", filter);
// A link must not lead to something that the filter hides.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && document.querySelector(link.hash)?.closest("[hidden]")) clearFilter();
});
