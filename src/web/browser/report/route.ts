import { useEffect, useState } from "preact/hooks";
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

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

export const link: typeof address = (page, query) => `#${address(page, query)}`;

/** Changes the page's settings without a step in the history. */
export function adjust(changes: Parameters<typeof address>[1]): void {
  const { page, query } = currentRoute();
  history.replaceState(null, "", link(page, { ...query, ...changes }));
  dispatchEvent(new Event("hashchange"));
}
