// The page behind the iframe address: its query and fragment become one figure's attributes.
import "./offset-lab.js";

const query = new URLSearchParams(location.search);
const figure = document.createElement("offset-lab");
figure.setAttribute("lang", navigator.language);
figure.setAttribute("framed", "");
for (const name of ["src", "lesson", "controls", "scene", "theme", "lang", "paused", "loop"]) {
  const value = query.get(name);
  if (value !== null) figure.setAttribute(name, value);
}
if (location.hash) figure.setAttribute("link", location.hash);
document.documentElement.style.colorScheme = query.get("theme") ?? "";
document.body.append(figure);
