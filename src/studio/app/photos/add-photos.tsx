import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { counted } from "../../../report/format.js";
import { FileButton } from "../parts/controls.js";
import { Waiting } from "../parts/feedback.js";
import { call, upload } from "../server.js";

const ENDINGS = [".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp"];
const copying = signal<string>();

async function copyIn(chosen: File[]): Promise<void> {
  const files = chosen.filter(
    ({ name }) =>
      !name.startsWith(".") && ENDINGS.some((ending) => name.toLowerCase().endsWith(ending)),
  );
  if (files.length === 0) throw new Error("There are no JPEG, PNG, TIFF or WebP photos there.");
  const failures: string[] = [];
  for (const [at, file] of files.entries()) {
    copying.value = `Copying ${at + 1} of ${files.length}…`;
    await upload("photo", file).catch((error: Error) => failures.push(error.message));
  }
  await call("reopen", {}).finally(() => (copying.value = undefined));
  if (failures.length > 0)
    throw new Error(`${counted(failures.length, "photo")} could not be added. ${failures[0]}`);
}

export function AddPhotos({ isFirst }: { isFirst?: boolean }): VNode {
  if (copying.value) return <Waiting text={copying.value} />;
  return (
    <>
      <FileButton class={isFirst ? "primary" : ""} accept="folder" onFiles={copyIn}>
        Add a folder
      </FileButton>
      <FileButton accept={ENDINGS.join()} multiple onFiles={copyIn}>
        Add photos
      </FileButton>
    </>
  );
}
