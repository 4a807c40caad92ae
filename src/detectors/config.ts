export const detectorNames = ["yolov8n", "yolov8s", "yolov8m", "yolov8l", "yolov8x"] as const;
export type DetectorName = (typeof detectorNames)[number];

/** All that it takes to rebuild a detector before loading its weights. */
export interface DetectorConfig {
  name: DetectorName;
  classCount: number;
}
