// Renders a figure as a standalone SVG, by converting the browser's layout to basic shapes and text.
// Charts, legends, tables and the caption are all read from the page, so no chart needs code of its own here.
import { escapeInvisibleCharacters } from "../../../../util/format";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const EXCLUDED_SELECTOR = "button, select, input, label, fieldset, dialog, progress, .visually-hidden, .hit, .menu";
/** Copied wherever they differ from the parent's. */
const INHERITED_PROPERTIES =
  `fill fill-opacity stroke stroke-width stroke-opacity stroke-dasharray stroke-linecap stroke-linejoin
  font-family font-size font-style font-weight text-anchor`.split(/\s+/);
const OMITTED_ATTRIBUTE_PATTERN = /^(class|style|role|tabindex|href|aria-.*|data-.*)$/;

export interface SvgImage {
  svg: string;
  width: number;
  height: number;
}

/** Always in the light theme, as for a paper. `sourceText` is a line to go below the caption. */
export function renderFigureToSvg(figure: HTMLElement, sourceText: string): SvgImage {
  const note = Object.assign(document.createElement("p"), { textContent: sourceText });
  Object.assign(note.style, { color: "var(--muted)", fontSize: "11px", overflowWrap: "anywhere" });
  const rootDataset = document.documentElement.dataset;
  const { theme } = rootDataset;
  // Undone before the browser next paints.
  figure.append(note);
  rootDataset.theme = "light";
  try {
    return new SvgBuilder(figure).build();
  } finally {
    note.remove();
    if (theme) rootDataset.theme = theme;
    else delete rootDataset.theme;
  }
}

class SvgBuilder {
  private readonly root = createSvgElement("svg", {});
  private readonly figureRect: DOMRect;
  /** Scrollable content can extend beyond `figureRect`. */
  private readonly horizontalExtent: { left: number; right: number };

  constructor(private readonly figure: HTMLElement) {
    this.figureRect = figure.getBoundingClientRect();
    this.horizontalExtent = { left: 0, right: this.figureRect.width };
    this.addChildren(figure);
  }

  build(): SvgImage {
    const { left, right } = this.horizontalExtent;
    const [x, width, height] = [Math.floor(left), Math.ceil(right - left), Math.ceil(this.figureRect.height)];
    const title = createSvgElement("title", {}, this.figure.ariaLabel ?? "");
    this.root.prepend(title, createSvgElement("rect", { x, width, height, fill: "#fff" }));
    setAttributes(this.root, { width, height, viewBox: `${x} 0 ${width} ${height}` });
    return { svg: new XMLSerializer().serializeToString(this.root), width, height };
  }

  private includeRect(box: DOMRect): { x: number; y: number; width: number; height: number } {
    const [x, y] = [box.x - this.figureRect.x, box.y - this.figureRect.y];
    this.horizontalExtent.left = Math.min(this.horizontalExtent.left, x - 8);
    this.horizontalExtent.right = Math.max(this.horizontalExtent.right, x + box.width + 8);
    return { x, y, width: box.width, height: box.height };
  }

  private addChildren(parent: Element): void {
    for (const node of parent.childNodes) {
      if (node instanceof Text) this.addText(node, getComputedStyle(parent));
      if (!(node instanceof Element) || node.matches(EXCLUDED_SELECTOR)) continue;
      if (!node.checkVisibility() && getComputedStyle(node).display !== "contents") continue;
      if (node instanceof SVGSVGElement) {
        this.root.append(
          setAttributes(cloneSvgElement(node), {
            ...this.includeRect(node.getBoundingClientRect()),
            overflow: "visible",
          }),
        );
      } else {
        this.addBox(node);
        this.addChildren(node);
      }
    }
  }

  private addBox(element: Element): void {
    const style = getComputedStyle(element);
    const { x, y, width, height } = this.includeRect(element.getBoundingClientRect());
    if (style.backgroundColor !== "rgba(0, 0, 0, 0)") {
      const rx = parseFloat(style.borderTopLeftRadius);
      this.root.append(
        createSvgElement("rect", { x, y, width, height, rx, ...toFillAttributes(style.backgroundColor) }),
      );
    }
    if (parseFloat(style.borderBottomWidth) > 0) {
      this.root.append(
        createSvgElement("rect", { x, y: y + height - 1, width, height: 1, fill: style.borderBottomColor }),
      );
    }
  }

  /** SVG does not wrap, so each line is a text of its own. */
  private addText(node: Text, style: CSSStyleDeclaration): void {
    const range = new Range();
    const lines: { box: DOMRect; text: string }[] = [];
    for (const { 0: character, index } of node.data.matchAll(/./gsu)) {
      range.setStart(node, index);
      range.setEnd(node, index + character.length);
      const box = range.getBoundingClientRect();
      const line = lines.at(-1);
      if (line && (/\s/.test(character) || box.y < line.box.y + line.box.height / 2)) line.text += character;
      else if (/\S/.test(character)) lines.push({ box, text: character });
    }
    const font = Object.fromEntries(
      INHERITED_PROPERTIES.filter((name) => name.startsWith("font")).map((name) => [
        name,
        style.getPropertyValue(name),
      ]),
    );
    for (const { box, text } of lines) {
      const { x, y, height } = this.includeRect(box);
      this.root.append(createSvgElement("text", { x, y: y + height * 0.8, fill: style.color, ...font }, text.trim()));
    }
  }
}

/** A mixed colour is computed as `color(srgb …)`, which few editors read. */
function toFillAttributes(colour: string): Record<string, string | number> {
  if (!colour.startsWith("color(srgb ")) return { fill: colour };
  const [red, green, blue, opacity = 1] = colour.match(/[\d.]+/g)!.map(Number);
  return {
    fill: `rgb(${[red, green, blue].map((channel) => Math.round(channel * 255)).join(", ")})`,
    "fill-opacity": opacity,
  };
}

/** Styles become attributes, and links become groups. */
function cloneSvgElement(element: Element, parentStyle?: CSSStyleDeclaration): Element {
  const style = getComputedStyle(element);
  const copy = createSvgElement(element.localName === "a" ? "g" : element.localName, {});
  for (const { name, value } of element.attributes) {
    if (!OMITTED_ATTRIBUTE_PATTERN.test(name) && !INHERITED_PROPERTIES.includes(name)) copy.setAttribute(name, value);
  }
  for (const name of INHERITED_PROPERTIES) {
    const value = style.getPropertyValue(name);
    if (value !== parentStyle?.getPropertyValue(name)) copy.setAttribute(name, value);
  }
  if (style.opacity !== "1") setAttributes(copy, { opacity: style.opacity });
  if (element.localName === "stop") setAttributes(copy, { "stop-color": style.stopColor });
  if (element.localName === "text") {
    // Many editors know neither baselines nor paint order, and would draw a label's halo over it.
    setAttributes(copy, {
      stroke: "none",
      ...(style.dominantBaseline === "central" && !copy.hasAttribute("dy") && { dy: "0.35em" }),
    });
  }
  for (const node of element.childNodes) {
    if (node instanceof Text) copy.append(sanitizeXmlText(node.data));
    else if (node instanceof Element && !node.matches(EXCLUDED_SELECTOR)) copy.append(cloneSvgElement(node, style));
  }
  return copy;
}

function createSvgElement(name: string, attributes: Record<string, string | number>, text = ""): Element {
  const element = document.createElementNS(SVG_NAMESPACE, name);
  element.textContent = sanitizeXmlText(text);
  return setAttributes(element, attributes);
}

function setAttributes(element: Element, attributes: Record<string, string | number>): Element {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, typeof value === "number" ? String(+value.toFixed(2)) : value);
  }
  return element;
}

/** One character that XML forbids would make the whole file unreadable. */
function sanitizeXmlText(text: string): string {
  return escapeInvisibleCharacters(text).replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}
