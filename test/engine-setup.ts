import { setup } from "../src/workflows/setup.js";

/** On a new computer this takes longer than any one test may. */
export default async function setUpEngine() {
  await setup({ onProgress: (event) => "text" in event && console.error(event.text) });
}
