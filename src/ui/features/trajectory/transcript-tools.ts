// Loaded after the transcript has rendered, since a link to a message has a size budget.
export { default as SelectionMenu } from "./SelectionMenu.svelte";
export { default as TranscriptToolbar } from "./TranscriptToolbar.svelte";
