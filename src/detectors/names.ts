// Apart from the settings, whose schemas would slow `--help` down.

// prettier-ignore
export const detectorNames = [
  "sprout",
  "yolov8n", "yolov8s", "yolov8m", "yolov8l", "yolov8x",
  "yolov5n", "yolov5s", "yolov5m", "yolov5l",
  "yolov9c",
  "yolo11n", "yolo11s", "yolo11m", "yolo11l",
  "yolo12n", "yolo12s", "yolo12m", "yolo12l",
  "rtdetr-r18", "rtdetr-soilcuc", "deformable-detr",
  "faster-rcnn-r18", "faster-rcnn-r50", "fcos-r18", "fcos-r50",
] as const;
export type DetectorName = (typeof detectorNames)[number];
