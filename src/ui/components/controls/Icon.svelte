<script lang="ts">
  const ICON_PATHS = {
    link: "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
    theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h5M8 8h6M8 11h5",
    filter: "M2 4h12M4.5 8h7M7 12h2",
    close: "M4 4l8 8M12 4l-8 8",
    left: "M10 3L5 8l5 5",
    right: "M6 3l5 5-5 5",
    add: "M8 3v10M3 8h10",
    up: "M3 10l5-5 5 5",
    down: "M3 6l5 5 5-5",
    download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  };
  let { name }: { name: keyof typeof ICON_PATHS } = $props();
</script>

<svg width="16" height="16" viewBox="0 0 16 16" aria-hidden="true"><path d={ICON_PATHS[name]} /></svg>

<style>
  svg {
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
</style>
