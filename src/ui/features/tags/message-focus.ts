// The message that a keyboard shortcut applies to.

function listCards(conversation: HTMLElement): HTMLElement[] {
  return [...conversation.querySelectorAll<HTMLElement>("[data-message]")];
}

function findFocusedCard(conversation: HTMLElement): HTMLElement | undefined {
  const focused = document.activeElement?.closest<HTMLElement>("[data-message], [data-annotated-message]");
  const message = focused?.dataset.message ?? focused?.dataset.annotatedMessage;
  return listCards(conversation).find(({ dataset }) => dataset.message === message);
}

function findFirstVisibleCard(conversation: HTMLElement): HTMLElement | undefined {
  const visibleTop = Math.max(0, conversation.getBoundingClientRect().top);
  return listCards(conversation).find((card) => card.getBoundingClientRect().bottom > visibleTop + 24);
}

/** The number of the message that has the focus, or else of the first one on screen. */
export function findActiveMessage(conversation: HTMLElement): number | undefined {
  const card = findFocusedCard(conversation) ?? findFirstVisibleCard(conversation);
  return card && Number(card.dataset.message);
}

export function focusAdjacentMessage(conversation: HTMLElement, offset: number): void {
  const [cards, focusedCard] = [listCards(conversation), findFocusedCard(conversation)];
  const card = focusedCard ? cards[cards.indexOf(focusedCard) + offset] : findFirstVisibleCard(conversation);
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "start" });
}
