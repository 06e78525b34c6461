// A blocking script, so that the stored theme applies before the first paint.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
addEventListener("storage", ({ key, newValue }) => {
  if (key === "theme") document.documentElement.dataset.theme = newValue ?? "";
});
