const THEME_STORAGE_KEY = "gramscope-theme";

/** If `localStorage` is denied, `operation` is skipped and the system theme applies. */
function withStorage(operation: (storage: Storage) => void): void {
  try {
    operation(localStorage);
  } catch {
    return;
  }
}

export function restoreTheme(): void {
  withStorage((storage) => (document.documentElement.dataset.theme = storage.getItem(THEME_STORAGE_KEY) ?? ""));
}

export function toggleTheme(): void {
  const root = document.documentElement;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const nextTheme = (root.dataset.theme || systemTheme) === "dark" ? "light" : "dark";
  // Choosing the system's theme goes back to following the system.
  const theme = (root.dataset.theme = nextTheme === systemTheme ? "" : nextTheme);
  withStorage((storage) => storage.setItem(THEME_STORAGE_KEY, theme));
}
