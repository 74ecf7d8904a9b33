<script lang="ts">
  import { useServices } from "../../app/service-context";

  const { router } = useServices();
  const steps = $derived([
    {
      title: "Find patterns",
      text: "The commands and phrases that set one model or condition apart.",
      href: router.href({}, "behaviours"),
    },
    {
      title: "Read and tag",
      text: "Tag trajectories from the keyboard, then filter and chart the tags.",
      href: router.href({}, "trajectories"),
    },
    {
      title: "Review a sample",
      text: "Answer one question on a random sample, for a rate with its 95% CI.",
      href: router.href({}, "review"),
    },
    {
      title: "Cluster the runs",
      text: "A model proposes categories of behaviour and assigns each run to one.",
      href: router.href({ tab: "clusters" }, "behaviours"),
      needsModel: true,
    },
    {
      title: "Try a rubric",
      text: "Score ten transcripts and read the verdicts before paying for all.",
      href: router.href({ try: "1" }, "run"),
      needsModel: true,
    },
    {
      title: "Run a judge",
      text: "Score every transcript, which gives the study rates and comparisons.",
      href: router.href({ judge: "1", rubric: "1" }, "run"),
      needsModel: true,
    },
  ]);
</script>

<section class="stack" aria-label="Next steps">
  <h2>This study has no numeric scores yet</h2>
  <ul>
    {#each steps as { title, text, href, needsModel } (title)}
      <li class="panel stack">
        <h3><a {href}>{title}</a></h3>
        <p class="muted">{text}</p>
        <span class="tag">{needsModel ? "calls a model" : "no key needed"}</span>
      </li>
    {/each}
  </ul>
</section>

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr));
    gap: 12px;
    padding: 0;
  }
  li {
    position: relative;
    gap: 5px;
    align-items: start;
  }
  li:hover {
    border-color: var(--accent);
  }
  p {
    flex: 1;
  }
  a {
    text-decoration: none;
  }
  /* The whole card is the link. */
  a::after {
    content: "";
    position: absolute;
    inset: 0;
  }
</style>
