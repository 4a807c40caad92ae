import { signal } from "@preact/signals";
import type { Circle } from "../../tracking/pose.js";
import type { CallInput, CallName, CallOutput } from "../calls/all.js";

/** Whether the last request went unanswered, or met a studio that was launched since. */
export const isOffline = signal(false);

export class Conflict extends Error {}

/** Throws the server's own words where it refuses. */
export async function request(address: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(address, init).catch(() => undefined);
  isOffline.value = !response || response.status === 403;
  if (!response || isOffline.value) throw new Error("The studio is not running.");
  if (response.ok) return response;
  const { failure } = (await response.json()) as { failure: string };
  throw response.status === 409 ? new Conflict(failure) : new Error(failure);
}

async function post<Result>(address: string, body: BodyInit): Promise<Result> {
  const response = await request(address, { method: "POST", body });
  return ((await response.json()) as { result: Result }).result;
}

export function call<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
): Promise<CallOutput<Name>> {
  return post(`calls/${name}`, JSON.stringify(input));
}

export function upload<Result = void>(
  kind: "photo" | "sheet" | "model",
  file: File,
): Promise<Result> {
  // A chosen folder's own name stays, since it often names the dish.
  const name = file.webkitRelativePath || file.name;
  return post(`uploads/${kind}?name=${encodeURIComponent(name)}`, file);
}

export function pictureAddress(photo: string, side: number): string {
  return `picture?side=${side}&photo=${encodeURIComponent(photo)}`;
}

export function tileAddress(photo: string, { x, y, radius }: Circle): string {
  return `tile?x=${x}&y=${y}&radius=${radius}&photo=${encodeURIComponent(photo)}`;
}
