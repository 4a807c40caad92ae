import { signal } from "@preact/signals";

export const SCREENS = ["photos", "label", "train", "review", "report"] as const;
export type Screen = (typeof SCREENS)[number];

/** `part` is a page of the Photos screen, or the photo being labelled. */
function readRoute(): { screen: Screen; part?: string } {
  const [[name, part] = []] = new URLSearchParams(location.hash.slice(1));
  return { screen: SCREENS.find((each) => each === name) ?? "photos", part: part || undefined };
}

export const route = signal(readRoute());
addEventListener("hashchange", () => (route.value = readRoute()));

export function linkTo(screen: Screen, part?: string): string {
  return part === undefined ? `#${screen}` : `#${screen}=${encodeURIComponent(part)}`;
}

/** Within a screen it adds nothing to the browser's history, so that Back leaves the screen. */
export function goTo(screen: Screen, part?: string): void {
  history[screen === route.peek().screen ? "replaceState" : "pushState"](
    null,
    "",
    linkTo(screen, part),
  );
  route.value = { screen, part };
}
