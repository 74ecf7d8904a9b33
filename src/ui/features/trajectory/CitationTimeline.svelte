<script lang="ts">
  import type { Message } from "../../../study/transcript";
  import { truncateText } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Chart from "../../components/charts/Chart.svelte";
  import ChartMark from "../../components/charts/ChartMark.svelte";
  import type { CitedQuote } from "./cited-quotes";

  const TRACKS = [
    { label: "Cited reasoning", colour: "var(--reason)" },
    { label: "Cited action", colour: "var(--act)" },
    { label: "Cited context", colour: "var(--neither)" },
  ];
  const [LEFT, TRACK_HEIGHT] = [100, 15];

  let {
    messages,
    branch,
    quotes,
    currentMessage,
  }: { messages: Message[]; branch: number[]; quotes: CitedQuote[]; currentMessage?: number } = $props();
  const { router } = useServices();
  let width = $state(0);
  const step = $derived((width - LEFT) / messages.length);
  const citations = $derived(
    quotes.flatMap(({ spans: [span], number, text }) => {
      if (!span) return [];
      const { role, parts, prefill } = messages[span.message - 1];
      const trackIndex = role !== "assistant" || prefill ? 2 : parts[span.part].type === "reasoning" ? 0 : 1;
      return { trackIndex, number, text, message: span.message };
    }),
  );
  const tracks = $derived(TRACKS.slice(0, citations.some(({ trackIndex }) => trackIndex === 2) ? 3 : 2));
  // One dash for each message of the branch on screen; the gaps are other branches.
  const branchPath = $derived(
    branch
      .map((number) => `M${(LEFT + (number - 1) * step).toFixed(1)} 0h${(step > 4 ? step - 1.5 : step).toFixed(1)}`)
      .join(""),
  );
</script>

{#if citations.length > 0}
  <div class="timeline">
    <div bind:clientWidth={width} style:height="{tracks.length * TRACK_HEIGHT}px">
      {#if width > 0}
        <Chart
          label="Where the judges' quotes fall, from the first message to the last"
          {width}
          height={tracks.length * TRACK_HEIGHT}
        >
          {#each tracks as { label }, i (label)}
            <text class="small soft" y={(i + 0.5) * TRACK_HEIGHT}>{label}</text>
            <path class="rule" d={branchPath} transform="translate(0 {(i + 0.5) * TRACK_HEIGHT})" stroke-width="3" />
          {/each}
          {#if currentMessage && currentMessage <= messages.length}
            <rect
              x={LEFT + (currentMessage - 0.5) * step - 1.5}
              width="1.5"
              height={tracks.length * TRACK_HEIGHT}
              fill="var(--accent)"
            />
          {/if}
          {#each citations as { trackIndex, number, text, message } (number)}
            {const box = $derived({
              x: LEFT + (message - 1) * step,
              y: trackIndex * TRACK_HEIGHT + 2,
              width: Math.max(5, step - 1.5),
              height: TRACK_HEIGHT - 4,
              rx: 2,
            })}
            <ChartMark
              tip={[`${TRACKS[trackIndex].label}, message ${message}`, truncateText(text, 200)]}
              link={() => router.href({ m: String(message), quote: String(number), span: undefined })}
            >
              <rect {...box} fill={TRACKS[trackIndex].colour} /><rect class="hit" {...box} />
            </ChartMark>
          {/each}
        </Chart>
      {/if}
    </div>
  </div>
{/if}

<style>
  .timeline {
    grid-area: timeline;
    padding: 6px 20px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
</style>
