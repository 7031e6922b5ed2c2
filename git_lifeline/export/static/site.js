"use strict";

const query = document.getElementById("query");
const results = document.getElementById("results");
const SHOWN = 100;
const KINDS = { open: "Question", api: "API", bootstrap: "About" };
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== query && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    query.focus();
    query.select();
  }
});

// Lower case, without accents, and with one space before each word.
function folded(text) {
  const bare = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return " " + bare.replace(/[^\p{L}\p{N}]+/gu, " ");
}

// A word matches any that starts with it, or with what is left of it without a common English ending.
function termsOf(text) {
  return [...new Set(folded(text).split(" ").filter(Boolean))].map((word) =>
    UNSPACED.test(word) ? word : " " + word.replace(/^([a-z]{4,}?)(ies|ing|es|ed|s|e|y)$/, "$1"));
}

// Those with every term or, if there are none, with some. Rare terms and titles count most.
function search(entries, terms) {
  const weights = entries.map((entry) =>
    terms.map((term) => [4, 2, 1][entry.fields.findIndex((field) => field.includes(term))] || 0));
  const rarity = terms.map((_, at) => Math.log(1 + entries.length / (1 + weights.filter((row) => row[at]).length)));
  const scored = entries.map((entry, at) => ({
    entry,
    complete: weights[at].every(Boolean),
    score: weights[at].reduce((sum, weight, term) => sum + weight * rarity[term], 0) * entry.boost,
  })).filter((one) => one.score);
  const complete = scored.filter((one) => one.complete);
  const found = (complete.length ? complete : scored).sort((a, b) => b.score - a.score);
  return { found: found.map((one) => one.entry), partial: !complete.length };
}

// The letters that must be added, dropped, changed or swapped to make one word the other.
function distance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, at) => at)];
  for (let i = 1; i <= a.length; i++) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + (a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
  }
  return rows[a.length][b.length];
}

// Each word that no entry has gives way to the nearest that one does.
function respelled(typed, entries, vocabulary) {
  return folded(typed).trim().split(" ").map((word) => {
    if (word.length < 4 || word.length > 30 || search(entries, termsOf(word)).found.length) return word;
    let best = word, least = word.length > 7 ? 3 : 2;
    for (const other of vocabulary()) {
      const apart = Math.abs(other.length - word.length) < least ? distance(word, other) : least;
      if (apart < least) [best, least] = [other, apart];
    }
    return best;
  }).join(" ");
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function highlighted(text, terms) {
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((word, at) =>
    at % 2 && terms.some((term) => term[0] === " " && folded(word).startsWith(term)) ? element("mark", "", word) : word);
}

function listItem(entry, terms) {
  const link = element("a", "", ...highlighted(entry.title, terms));
  const gist = element("p", "", ...highlighted(entry.gist, terms));
  const kind = KINDS[entry.kind] || entry.kind[0].toUpperCase() + entry.kind.slice(1);
  const facts = element("p", "facts", element("span", "", kind), element("time", "", entry.date));
  if (entry.status) facts.append(element("span", entry.stands ? "status standing" : "status retired", entry.status));
  link.href = `entries/${entry.id}.html`;
  link.dir = gist.dir = "auto";
  return element("li", entry.stands ? "" : "retired", element("h3", "", link), gist, facts);
}

// search-index.js calls this. It is a script, since a page that is opened as a file cannot fetch.
function showResults(rows, folders) {
  const heading = document.getElementById("found");
  const prompt = heading.textContent;
  const entries = rows.map(([id, kind, status, stands, date, title, gist, words]) => ({
    id, kind, status, stands, date, title, gist,
    fields: words === undefined ? [] : [folded(title), folded(gist), folded(words)],
    boost: (kind === "decision" ? 1.5 : 1) * (stands ? 1 : 0.7),
  }));

  let words;
  const vocabulary = () => (words ??= new Set(entries.flatMap((entry) => entry.fields.join("").split(" "))));

  function update() {
    const typed = query.value.trim().toLowerCase();
    const id = typed.match(/^\[?([0-9a-f]{4,})\]?$/)?.[1];
    const byId = id ? entries.filter((entry) => entry.id.startsWith(id)) : [];
    const meant = byId.length || !typed ? "" : respelled(typed, entries, vocabulary);
    const isRespelled = meant && meant !== folded(typed).trim();
    const terms = termsOf(isRespelled ? meant : typed);
    const byWords = search(entries, terms);
    const found = [...new Set([...byId, ...byWords.found])];
    const partial = !byId.length && byWords.partial;
    const path = typed.replace(/^\.?\/|\/$/g, "");
    const named = folders.filter(([name]) => path && [name, name.split("/").pop()].some((one) => one.toLowerCase() === path));
    const around = folders.filter(([name]) => path.startsWith(`${name.toLowerCase()}/`)).slice(-1);
    document.getElementById("folders").replaceChildren(...(named.length ? named : around).slice(0, 20).map(([name, href, count]) =>
      Object.assign(element("a", "", `Folder ${name} `, element("span", "", count)), { href })));
    document.getElementById("instead").hidden = found.length || !terms.length;
    const count = `${found.length.toLocaleString("en")} ${found.length === 1 ? "entry" : "entries"}`;
    const cut = found.length > SHOWN ? `; the best ${SHOWN} are shown` : "";
    heading.textContent = !terms.length ? prompt
      : !found.length ? "Nothing has those words."
      : partial ? `Nothing has all of those words. ${count} with some${cut}` : count + cut;
    if (isRespelled) heading.prepend(`Searched for “${meant}”. `);
    results.replaceChildren(...found.slice(0, SHOWN).map((entry) => listItem(entry, terms)));
  }

  query.addEventListener("input", update);
  // So that going back finds the search as it was. Browsers limit how often the address may change.
  query.addEventListener("change", () => history.replaceState(null, "", `?${new URLSearchParams({ q: query.value })}`));
  update();
}

if (results) {
  query.value = new URLSearchParams(location.search).get("q") || "";
  if (query.value) document.getElementById("content").focus();
  else query.focus();
  document.head.append(Object.assign(document.createElement("script"), { src: "search-index.js" }));
}
