<script lang="ts">
  import Menu from "../../components/controls/Menu.svelte";
  import ExportFormatList from "./ExportFormatList.svelte";
</script>

<!-- ExportFormatList queries the filtered rows, so it is mounted only while the menu is open. -->
<div><Menu label="Export"><ExportFormatList /></Menu></div>

<style>
  /* The menu is wider than the space left of the button, so it spans the viewport. */
  @media (max-width: 720px) {
    div > :global(.anchor) {
      position: static;
    }
    div > :global(.anchor > .menu) {
      inset: auto 8px;
      max-width: none;
      margin-top: 4px;
    }
  }
</style>
