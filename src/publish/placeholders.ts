/**
 * Replaces text with "withheld 1", "withheld 2", …, so that every group keeps its members and its rate. One instance
 * serves all the studies of a publication, since comparisons pair their scenarios by name.
 */
export class Placeholders {
  private readonly placeholdersByField = new Map<string, Map<string, string>>();
  private offset = 0;

  /** Makes the numbering skip the placeholders of an earlier publication. */
  reserve(values: Iterable<unknown>): void {
    for (const value of values) {
      const number = typeof value === "string" && /^withheld[ _](?:metric_)?(\d+)$/.exec(value)?.[1];
      if (number) this.offset = Math.max(this.offset, Number(number));
    }
  }

  get(field: string, text: string): string {
    const placeholders =
      this.placeholdersByField.get(field) ?? this.placeholdersByField.set(field, new Map()).get(field)!;
    if (!placeholders.has(text)) placeholders.set(text, `withheld ${this.offset + placeholders.size + 1}`);
    return placeholders.get(text)!;
  }

  getMetricName(name: string): string {
    return this.get("metric names", name).replace(" ", "_metric_");
  }
}
