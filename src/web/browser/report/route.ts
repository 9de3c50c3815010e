import { useLayoutEffect, useState } from "preact/hooks";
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

/** By address, so that going back from a trial finds the grid where it was left. */
const scrolled = new Map<string, number>();

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const follow = ({ oldURL }: HashChangeEvent): void => {
      scrolled.set(oldURL, scrollY);
      setRoute(currentRoute());
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => void scrollTo(0, scrolled.get(location.href) ?? 0), [route.page]);
  return route;
}

export const link: typeof address = (page, query) => `#${address(page, query)}`;

/** Changes the page's settings without a step in the history. */
export function adjust(changes: Parameters<typeof address>[1]): void {
  const { page, query } = currentRoute();
  history.replaceState(null, "", link(page, { ...query, ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
