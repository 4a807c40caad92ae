import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** A picture from the server, or a word in its place where the photo cannot be read. */
export function Thumbnail({ address }: { address: string }): VNode {
  const [failed, setFailed] = useState<string>();
  const image = useRef<HTMLImageElement>(null);
  useEffect(() => {
    const element = image.current;
    // Calls off the request of a picture that was scrolled past.
    return () => element?.removeAttribute("src");
  }, []);
  if (failed === address) return <span class="thumbnail unreadable">Unreadable</span>;
  return (
    <img
      ref={image}
      class="thumbnail"
      alt=""
      loading="lazy"
      draggable={false}
      src={address}
      onError={() => setFailed(address)}
    />
  );
}
