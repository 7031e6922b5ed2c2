const [, guess, id = ""] = location.pathname.match(/^(.*?\/)(?:entries\/([0-9a-f]*)|folders\/|threads\/)?[^/]*$/);
if (id) document.getElementById("find").setAttribute("href", `search.html?q=${id.slice(0, 8)}`);
const links = [...document.querySelectorAll("a:not(.skip)")].map((link) => [link, link.getAttribute("href")]);

// The site's root is the nearest folder that has its style sheet.
function start(root) {
  for (const [link, page] of links) link.href = root + page;
  document.forms[0].action = `${root}search.html`;
  const onerror = () => root !== "/" && start(root.replace(/[^/]*\/$/, ""));
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${root}site.css`, onerror }));
}
start(guess.replace(/^\/+/, "/"));
