/*! Includes Preact (https://preactjs.com), under the MIT licence. */
import { type ComponentChildren, options, render } from "preact";

const HIDDEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** Control characters and the marks that reorder text are spelled out, so that what is read is what was written. */
function spelledOut(child: unknown): unknown {
  if (Array.isArray(child)) return child.map(spelledOut);
  if (typeof child !== "string") return child;
  const code = (mark: string): string => mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return child.replace(/\r\n/g, "\n").replace(HIDDEN, (mark) => `⟨U+${code(mark)}⟩`);
}

/** Shows the page. Every text on it passes through here, so no component can forget to make it safe. */
export function mount(page: ComponentChildren): void {
  const earlier = options.vnode;
  options.vnode = (node) => {
    // A text node's props are its text.
    if (typeof node.props === "string") Object.assign(node, { props: spelledOut(node.props) });
    else if (typeof node.type === "string") {
      const props = node.props as Record<string, unknown>;
      for (const name of ["children", "title", "aria-label"]) if (name in props) props[name] = spelledOut(props[name]);
    }
    earlier?.(node);
  };
  render(page, document.getElementById("page") as HTMLElement);
}
