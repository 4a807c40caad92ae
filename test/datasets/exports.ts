// Label files as LabelMe, CVAT and Label Studio write them, for photos of 100x50.

export function labelMe(shapes, more = {}) {
  return {
    version: "5.5.0",
    flags: {},
    shapes: shapes.map(([label, shape_type, points, group_id = null]) => ({
      label,
      points,
      group_id,
      description: "",
      shape_type,
      flags: {},
      mask: null,
    })),
    imagePath: "a.jpg",
    imageData: null,
    imageHeight: 50,
    imageWidth: 100,
    ...more,
  };
}

export function cvat(body, { owner = "task", meta = "", labels = ["seed"] } = {}) {
  const declared = labels.map(
    (name) => `<label><name>${name}</name><type>any</type><attributes>\n</attributes></label>`,
  );
  return `<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta><${owner}><id>7</id>${meta}<labels>${declared.join("")}</labels></${owner}></meta>
  ${body}
</annotations>`;
}

export const cvatImage = (name, shapes = "", more = "") =>
  `<image id="0" name="${name}" ${more} width="100" height="50">\n${shapes}</image>`;

export const cvatBox = (attributes = 'label="seed"') =>
  `<box ${attributes} source="manual" occluded="0" xtl="10.00" ytl="10.00" xbr="30.00" ybr="30.00" z_order="0">\n</box>`;

/** In percent, the box from (10, 10) to (30, 30). */
export const RECTANGLE = { x: 10, y: 20, width: 20, height: 40, rotation: 0 };

export function region(value, more = {}) {
  const size = { original_width: 100, original_height: 50, image_rotation: 0 };
  return { from_name: "label", to_name: "image", ...size, value, ...more };
}

export function task(image, ...annotations) {
  const usual = { was_cancelled: false, ground_truth: false, updated_at: "2024-05-01T10:00:00Z" };
  return { id: 1, data: { image }, annotations: annotations.map((own) => ({ ...usual, ...own })) };
}
