import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { address } from "../../page-data.js";

/** The page and its settings. Both are in the URL's fragment, so every view has a link. */
export interface Route {
  readonly page: string;
  readonly query: Readonly<Record<string, string | undefined>>;
}

function currentRoute(): Route {
  const [, page = "", search = ""] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, query: Object.fromEntries(new URLSearchParams(search)) };
}

/** The scroll position and the focus on a page. */
interface ViewPosition {
  readonly scrolled: number;
  /** The link that had the focus: its address, and which of the links to that address it is. */
  readonly href: string | undefined;
  readonly nth: number;
}

/** Saved by URL, so that going back from a trial restores the grid's scroll position and focus. */
const positions = new Map<string, ViewPosition>();

const linksTo = (href: string | undefined): HTMLAnchorElement[] =>
  [...document.querySelectorAll<HTMLAnchorElement>("main a")].filter((each) => each.href === href);

/**
 * The link that last had the focus. It is tracked here because the browser drops the focus before it fires
 * `hashchange`.
 */
let focused: HTMLAnchorElement | undefined;
addEventListener("focusin", ({ target }) => {
  focused = target instanceof HTMLAnchorElement ? target : undefined;
});

function currentPosition(): ViewPosition {
  return { scrolled: scrollY, href: focused?.href, nth: focused ? linksTo(focused.href).indexOf(focused) : -1 };
}

function restorePosition(position: ViewPosition | undefined): void {
  scrollTo(0, position?.scrolled ?? 0);
  const lastFocused = position && linksTo(position.href)[position.nth];
  if (lastFocused) lastFocused.focus();
  else document.querySelector("main")?.focus({ preventScroll: true });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  const shown = useRef(route.page);
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const follow = ({ oldURL }: HashChangeEvent): void => {
      positions.set(oldURL, currentPosition());
      setRoute(currentRoute());
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => {
    if (shown.current !== route.page) restorePosition(positions.get(location.href));
    shown.current = route.page;
  }, [route.page]);
  return route;
}

export const link: typeof address = (page, query) => `#${address(page, query)}`;

/** Changes the page's settings without adding an entry to the browser's history. */
export function updateQuery(changes: Parameters<typeof address>[1]): void {
  const { page, query } = currentRoute();
  history.replaceState(null, "", link(page, { ...query, ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
