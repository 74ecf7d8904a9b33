<script lang="ts" generics="Member extends Person">
  import type { ReviewerLink } from "../../../analysis/review/review";
  import {
    type Person,
    createLink,
    createSeparatingLinks,
    findUnresolvedNameConflicts,
  } from "../../../analysis/review/reviewers";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";

  interface Props {
    title: string;
    people: Member[];
    self: Member;
    links: ReviewerLink[];
    /** Undefined for a person who has contributed nothing. */
    formatContribution: (person: Member) => string | undefined;
    /** Receives the links to store. */
    onlinks: (links: ReviewerLink[]) => void;
  }
  let { title, people, self, links, formatContribution, onlinks }: Props = $props();
  const participants = $derived(people.filter(formatContribution));
  const [nameConflict] = $derived(findUnresolvedNameConflicts(people, links));

  function linkPeople(first: Person, second: Person, isSamePerson: boolean): void {
    onlinks([createLink({ links }, [first.id, second.id], isSamePerson)]);
  }
</script>

<div class="counts muted">
  {title}:
  <ul aria-label="Reviewers">
    {#each participants as person (person.id)}
      {const separatingLinks = $derived(createSeparatingLinks({ links }, person))}
      <li>
        <span>
          {formatContribution(person)} by {escapeInvisibleCharacters(person.displayName)}{person === self
            ? " (you)"
            : ""}
        </span>
        {#if person !== self}
          <button class="link" onclick={() => linkPeople(self, person, true)}>This is me</button>
        {/if}
        {#if separatingLinks.length > 0}
          <button class="link" onclick={() => onlinks(separatingLinks)}>Undo merge</button>
        {/if}
      </li>
    {:else}
      <li>none yet</li>
    {/each}
  </ul>
</div>
{#if nameConflict}
  {const [first, second] = $derived(nameConflict)}
  <Notice level="warn">
    <p>
      {#if first === self}
        {escapeInvisibleCharacters(second.displayName)} has your name, but labelled in another browser. Is that you?
      {:else}
        {escapeInvisibleCharacters(first.displayName)} and {escapeInvisibleCharacters(second.displayName)} labelled in different
        browsers. Are they one person?
      {/if}
      They count as two reviewers until you answer.
    </p>
    <div class="row">
      <button onclick={() => linkPeople(first, second, true)}>Same person</button>
      <button onclick={() => linkPeople(first, second, false)}>Different people</button>
    </div>
  </Notice>
{/if}

<style>
  .counts {
    display: flex;
    gap: 5px;
    margin-bottom: 4px;
  }
  ul {
    padding: 0;
    list-style: none;
    overflow-wrap: anywhere;
  }
  li button {
    margin-left: 6px;
  }
  .row {
    margin-top: 6px;
  }
</style>
