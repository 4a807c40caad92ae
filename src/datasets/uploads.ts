// Label Studio renames the photos that are uploaded to it, and all of its exports use the new names.
import { unescape } from "node:querystring";
import { withoutPhotoExtension } from "../photos/find.js";
import { pathParts } from "./layout.js";

const PREFIX = /^[\da-f]{8}(-|__)/;
/** `20240501-dish.jpg` and `00000012-dish.jpg` were named by people. */
const OWN_NUMBER = /^((19|20)\d\d[01]\d[0-3]\d|000\d{5})/;

/** The path in a web address, such as `/data/local-files/?d=trial/dish%201.jpg`. */
export function pathOfAddress(address: string): string {
  const local = /[?&]d=([^&]*)/.exec(address)?.[1];
  const isRemote = /^\w{2,}:\/\//.test(address);
  return unescape(local ?? (isRemote ? address.replace(/\?.*/s, "") : address));
}

/** What an upload keeps of a name: spaces become `_`, and most punctuation goes. */
export function uploadKey(name: string): string {
  const stem = withoutPhotoExtension(name).normalize("NFC").toLowerCase();
  return stem.replace(/[^\p{L}\p{N}.-]/gu, "");
}

/** The `uploadKey` of the photo that was uploaded as `path`, if that is the name of an upload. */
export function originalKey(path: string): string | undefined {
  const name = unescape(pathParts(path).at(-1) ?? "");
  const isUpload = /(^|\/)upload\//.test(path) || (PREFIX.test(name) && !OWN_NUMBER.test(name));
  return isUpload ? uploadKey(name.replace(PREFIX, "")) : undefined;
}
