/** Shared by every control that saves an HTML file. */
export class SaveOptions {
  includesWorkspace = $state(true);
}
