"""Times an ONNX model under OpenVINO."""

import json
import sys

import numpy
import openvino

from timing import median_ms

question = json.load(sys.stdin)
image = numpy.random.rand(1, 3, question["side"], question["side"]).astype(numpy.float32)
precision = {"fp32": "f32", "bf16": "bf16"}[question["precision"]]
settings = {"INFERENCE_PRECISION_HINT": precision, "INFERENCE_NUM_THREADS": question["threads"]}
model = openvino.Core().compile_model(question["model"], "CPU", settings)
print(median_ms(question, lambda: model(image)))
