/**
 * Whether a key press is meant for the page, and not for a field, a dialog or the browser. Auto-repeat counts only
 * for `repeatableKeys`.
 */
export function isShortcut(event: KeyboardEvent, repeatableKeys: string[] = []): boolean {
  const { target, key, repeat, ctrlKey, metaKey, altKey } = event;
  const inputAncestor = (target as Element).closest?.(
    "input:not([type=checkbox], [type=radio]), textarea, select, dialog",
  );
  return !inputAncestor && !ctrlKey && !metaKey && !altKey && (!repeat || repeatableKeys.includes(key));
}
