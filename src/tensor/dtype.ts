/** libtorch's codes for element types. */
export const DType = {
  uint8: 0,
  int8: 1,
  int32: 3,
  int64: 4,
  float16: 5,
  float32: 6,
  float64: 7,
  bool: 11,
  bfloat16: 15,
} as const;
export type DType = (typeof DType)[keyof typeof DType];

/** libtorch's codes for the order of a tensor's elements in memory. */
export const MemoryFormat = { contiguous: 0, preserve: 1, channelsLast: 2 } as const;
export type MemoryFormat = (typeof MemoryFormat)[keyof typeof MemoryFormat];
