import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { address } from "../../page-data.js";

/** All that a page shows is in the address's fragment, so every view has a link. */
export interface Route {
  readonly page: string;
  readonly query: Readonly<Record<string, string | undefined>>;
}

function currentRoute(): Route {
  const [, page = "", search = ""] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, query: Object.fromEntries(new URLSearchParams(search)) };
}

/** Where the reader was on a page. */
interface Place {
  readonly scrolled: number;
  /** The link that had the focus: its address, and which of the links to that address it is. */
  readonly href: string | undefined;
  readonly nth: number;
}

/** By address, so that going back from a trial finds the grid and the keyboard where they were left. */
const places = new Map<string, Place>();

const linksTo = (href: string | undefined): HTMLAnchorElement[] =>
  [...document.querySelectorAll<HTMLAnchorElement>("main a")].filter((each) => each.href === href);

/** The browser drops the focus before it reports a new address. */
let focused: HTMLAnchorElement | undefined;
addEventListener("focusin", ({ target }) => {
  focused = target instanceof HTMLAnchorElement ? target : undefined;
});

function currentPlace(): Place {
  return { scrolled: scrollY, href: focused?.href, nth: focused ? linksTo(focused.href).indexOf(focused) : -1 };
}

function returnTo(place: Place | undefined): void {
  scrollTo(0, place?.scrolled ?? 0);
  const left = place && linksTo(place.href)[place.nth];
  if (left) left.focus();
  else document.querySelector("main")?.focus({ preventScroll: true });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  const shown = useRef(route.page);
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const follow = ({ oldURL }: HashChangeEvent): void => {
      places.set(oldURL, currentPlace());
      setRoute(currentRoute());
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => {
    if (shown.current !== route.page) returnTo(places.get(location.href));
    shown.current = route.page;
  }, [route.page]);
  return route;
}

export const link: typeof address = (page, query) => `#${address(page, query)}`;

/** Changes the page's settings without a step in the history. */
export function adjust(changes: Parameters<typeof address>[1]): void {
  const { page, query } = currentRoute();
  history.replaceState(null, "", link(page, { ...query, ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
