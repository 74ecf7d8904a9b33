<script lang="ts" module>
  export interface HeatCell {
    row: number;
    column: number;
    /** The value that `onbrush` receives for this cell. */
    index: number;
    /** From 0 to 1. Null when there is nothing to count. */
    shade: number | null;
    colour: string;
    text: string;
    detail: string;
    /** Whether the cell has excluded runs. */
    marked: boolean;
    tip: string[];
    link: () => string;
  }
</script>

<script lang="ts">
  import { greatest, max } from "d3-array";
  import { attachBrush } from "./brush";
  import { attachArrowKeyNavigation } from "./keyboard-navigation";
  import { useLazyLink } from "./lazy-link.svelte";
  import ShowMoreButton from "./ShowMoreButton.svelte";
  import { measureMaxWidth, measureWrappedWidth, normalizeLabel, wrapLabel } from "./text-metrics";

  interface Props {
    label: string;
    rows: { label: string; tip?: string[]; link: () => string }[];
    /** Each heading is a stack of lines. One that repeats its left neighbour's spans both. */
    columns: string[][];
    /** Computes only the cells within the row and column limits, since there may be thousands. */
    getVisibleCells: (rows: number, columns: number) => HeatCell[];
    width: number;
    onbrush?: (indexes: number[]) => void;
  }
  let { label, rows, columns, getVisibleCells, width, onbrush }: Props = $props();

  const [MIN_CELL_WIDTH, MAX_CELL_WIDTH, MAX_HEADING_WIDTH] = [62, 220, 150];
  const HEADING_PADDING = 8;

  let [rowLimit, columnLimit] = $state([40, 24]);
  const visibleRows = $derived(rows.slice(0, rowLimit));
  const visibleColumns = $derived(columns.slice(0, columnLimit));
  const visibleCells = $derived(getVisibleCells(rowLimit, columnLimit));
  const longestText = $derived(greatest(visibleCells, ({ text }) => text.length)?.text);
  const longestDetail = $derived(greatest(visibleCells, ({ detail }) => detail.length)?.detail);
  const headerRowCount = $derived(max(visibleColumns, (lines) => lines.length) ?? 0);
  const isBrushable = $derived(onbrush !== undefined);
  const headings = $derived(
    visibleColumns.flatMap((lines, column) =>
      lines.flatMap((text, line) => {
        const hasSamePrefix = (other: string[] | undefined): boolean =>
          lines.slice(0, line + 1).every((lineText, i) => lineText === other?.[i]);
        return hasSamePrefix(visibleColumns[column - 1])
          ? []
          : { text, line, column, span: visibleColumns.filter(hasSamePrefix).length };
      }),
    ),
  );
  const labelWidth = $derived(
    Math.min(measureMaxWidth(visibleRows.map((row) => row.label)), Math.max(130, width * 0.28)),
  );
  const left = $derived(labelWidth + 14);
  /** The column width at which each heading has about four lines of whole words. The map scrolls if it is wider. */
  const headingWidth = $derived(
    max(headings, ({ text, span }) => (measureWrappedWidth(text, 4, "small") + HEADING_PADDING) / span) ?? 0,
  );
  const cellWidth = $derived(
    Math.max(
      MIN_CELL_WIDTH,
      measureMaxWidth([longestText], "strong") + 4,
      measureMaxWidth([longestDetail], "small") + 4,
      Math.min(MAX_HEADING_WIDTH, headingWidth + 1),
      Math.min(MAX_CELL_WIDTH, (width - left) / visibleColumns.length),
    ),
  );
  /** Too narrow for a value and its counts to share a line. */
  const isNarrow = $derived(cellWidth < measureMaxWidth([`${longestText}  ${longestDetail}`]) + 20);
</script>

<!-- Not SVG, whose text is far slower to lay out. A link's name ends with what it shows, for voice control. -->
<div class="scroll-x">
  <div
    class={["map numeric", { narrow: isNarrow, overflowing: left + cellWidth * visibleColumns.length > width + 1 }]}
    role="group"
    aria-label={label}
    style:grid-template-columns="{left}px repeat({visibleColumns.length}, {Math.floor(cellWidth) - 2}px)"
    style:grid-template-rows={"auto ".repeat(headerRowCount)}
    {@attach attachArrowKeyNavigation}
    {@attach isBrushable && ((chart: Element) => attachBrush(chart, (indexes) => onbrush?.(indexes)))}
  >
    {#each headings as { text, line, column, span }, i (i)}
      <span class={{ spanning: span > 1 }} style:grid-area="{line + 1} / {column + 2} / auto / span {span}">
        {wrapLabel(text, span * cellWidth - HEADING_PADDING, "small").join("\n")}
      </span>
    {/each}
    {#each visibleRows as row, i (i)}
      {const { href, activate } = useLazyLink(() => row.link)}
      <a
        class="mark name"
        href={href()}
        role={href() ? undefined : "link"}
        tabindex="-1"
        aria-label={[...(row.tip ?? [row.label]), normalizeLabel(row.label)].join("\n")}
        style:grid-area="{headerRowCount + i + 1} / 1"
        onpointerover={activate}
        onfocusin={activate}
        onclick={activate}
      >
        {wrapLabel(row.label, labelWidth).join("\n")}
      </a>
    {/each}
    <!-- Keyed by position, so that a filter change reuses the elements. -->
    {#each visibleCells as { row, column, index, shade, colour, text, detail, tip, link } (`${row} ${column}`)}
      {const { href, activate } = useLazyLink(() => link)}
      <a
        class={["mark cell", { plain: !shade }]}
        href={href()}
        role={href() ? undefined : "link"}
        tabindex="-1"
        aria-label={[...tip, `${text} ${detail}`].join("\n")}
        data-index={index}
        style:grid-area="{headerRowCount + row + 1} / {column + 2}"
        style:background-color={shade ? `color-mix(in srgb, ${colour} ${10 + 36 * shade}%, transparent)` : undefined}
        onpointerover={activate}
        onfocusin={activate}
        onclick={activate}
      >
        <b>{text}</b>
        {detail}
      </a>
    {/each}
    {#each visibleCells.filter(({ marked }) => marked) as { row, column }, i (i)}
      <svg width="8" height="8" aria-hidden="true" style:grid-area="{headerRowCount + row + 1} / {column + 2}">
        <path d="M0,0h8v8z" fill="var(--warn)" />
      </svg>
    {/each}
  </div>
</div>
<ShowMoreButton bind:limit={rowLimit} total={rows.length} />
<ShowMoreButton bind:limit={columnLimit} total={columns.length} itemLabel="columns" />

<style>
  .map {
    display: grid;
    grid-auto-rows: minmax(23px, auto);
    gap: 2px;
    width: max-content;
    padding-bottom: 4px;
    font-size: 11px;
    white-space: nowrap;
    outline-offset: -2px;
    user-select: none;
    -webkit-touch-callout: none;
    print-color-adjust: exact;
  }
  span {
    align-self: end;
    padding-bottom: 1px;
    line-height: 14px;
    text-align: center;
    white-space: pre;
  }
  .spanning {
    border-bottom: 1px solid var(--line);
  }
  /* A centred heading could be out of view. */
  .overflowing .spanning {
    padding-left: 4px;
    text-align: left;
  }
  a {
    align-content: center;
    border-radius: 3px;
    color: inherit;
    line-height: 14px;
    text-decoration: none;
    outline-offset: -2px;
  }
  .name {
    padding: 3px 0 3px 4px;
    white-space: pre;
    font-size: 12px;
  }
  .name:hover {
    text-decoration: underline;
  }
  .cell {
    text-align: center;
  }
  .cell:hover:not(:focus-visible) {
    outline: 1px solid var(--muted);
    outline-offset: -1px;
  }
  .plain {
    background: var(--sunken);
    color: var(--muted);
  }
  b {
    margin-right: 4px;
    font-size: 12px;
    font-weight: 620;
  }
  .plain b {
    font-weight: inherit;
  }
  svg {
    justify-self: end;
    pointer-events: none;
  }
  .narrow {
    grid-auto-rows: minmax(30px, auto);
  }
  .narrow b {
    display: block;
    margin: 2px 0 0;
  }
</style>
