/*! Includes Preact (https://preactjs.com), under the MIT licence. */
import { type ComponentChildren, options, render } from "preact";

const CONTROL_CHARACTERS = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** Shows control characters and bidirectional marks as code points, so that they can't hide or reorder text. */
function spellOutControls(child: unknown): unknown {
  if (Array.isArray(child)) return child.map(spellOutControls);
  if (typeof child !== "string") return child;
  const code = (character: string): string => character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return child.replace(/\r\n/g, "\n").replace(CONTROL_CHARACTERS, (character) => `⟨U+${code(character)}⟩`);
}

/** Renders the page. A Preact hook passes every text through `spellOutControls`, so no component can forget to. */
export function mount(page: ComponentChildren): void {
  const previousHook = options.vnode;
  options.vnode = (node) => {
    // A text node's props are its text.
    if (typeof node.props === "string") Object.assign(node, { props: spellOutControls(node.props) });
    else if (typeof node.type === "string") {
      const props = node.props as Record<string, unknown>;
      for (const name of ["children", "title", "aria-label"])
        if (name in props) props[name] = spellOutControls(props[name]);
    }
    previousHook?.(node);
  };
  render(page, document.getElementById("page") as HTMLElement);
}
