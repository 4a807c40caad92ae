import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useAnswer } from "../hooks.js";
import { ActionButton } from "../parts/controls.js";
import { Empty } from "../parts/feedback.js";
import { linkTo, route } from "../route.js";
import { call } from "../server.js";
import { act, isActive, photos, photosVersion, project, state } from "../store.js";
import { AddPhotos } from "./add-photos.js";
import { DesignPage } from "./design.js";
import { Gallery } from "./gallery.js";
import { ProblemsPage } from "./problems.js";
import { RegionsPage } from "./regions.js";

const PAGES = {
  gallery: "Photos",
  design: "Trial design",
  regions: "Dish regions",
  problems: "Problems",
};
/** The first thumbnails come before the check of every photo. */
const CHECK_DELAY_MS = 1500;

export function PhotosScreen(): VNode {
  const { check, train } = state.value.jobs;
  const hasPhotos = photos.value.length > 0;
  const problems = useAnswer(
    () => call("problems", {}),
    [check?.id, check?.status, photosVersion.value],
  );
  useEffect(() => {
    if (check || !hasPhotos || isActive(train)) return;
    const timer = setTimeout(() => void act(() => call("check", {})), CHECK_DELAY_MS);
    return () => clearTimeout(timer);
  }, [check === undefined, hasPhotos]);
  const lookAgain = (
    <ActionButton action={() => call("reopen", {})}>Look for new photos</ActionButton>
  );
  const count = problems.value?.count ?? 0;
  if (!hasPhotos) {
    const links = count > 0 ? " Links to photos elsewhere are not followed." : "";
    return (
      <Empty
        title="This folder has no photos yet"
        text={`Add JPEG, PNG, TIFF or WebP photos to ${project.value.root}. For a time-lapse, give each dish a folder of its own.${links}`}
      >
        <AddPhotos isFirst />
        {lookAgain}
      </Empty>
    );
  }
  const page = Object.keys(PAGES).find((name) => name === route.value.part) ?? "gallery";
  return (
    <div class="column">
      <div class="toolbar">
        <nav class="tabs" aria-label="Pages">
          {Object.entries(PAGES).map(([name, title]) => (
            <a key={name} href={linkTo("photos", name)} aria-current={name === page && "page"}>
              {title}
              {name === "problems" && count > 0 && <span class="badge warning">{count}</span>}
              {name === "problems" && count === 0 && check?.status === "finished" && (
                <span class="badge good">none</span>
              )}
            </a>
          ))}
        </nav>
        <span class="push" />
        <AddPhotos />
        {lookAgain}
      </div>
      {page === "gallery" && <Gallery />}
      {page === "design" && <DesignPage />}
      {page === "regions" && <RegionsPage />}
      {page === "problems" && <ProblemsPage problems={problems} />}
    </div>
  );
}
