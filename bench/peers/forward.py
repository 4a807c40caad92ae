"""Times an exported model under ONNX Runtime or OpenVINO, up to its candidates."""

import json
import sys

import numpy
import onnx

from timing import median_ms

question = json.load(sys.stdin)
path = question["model"] + ".candidates.onnx"
onnx.utils.extract_model(question["model"], path, ["image"], ["boxes", "scores"], check_model=False)
image = {"image": numpy.random.rand(1, 3, question["side"], question["side"]).astype(numpy.float32)}

if question["runtime"] == "onnxruntime":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = question["threads"]
    session = onnxruntime.InferenceSession(path, options)
    print(median_ms(question, lambda: session.run(None, image)))
else:
    import openvino

    precision = {"fp32": "f32", "bf16": "bf16"}[question["precision"]]
    settings = {"INFERENCE_PRECISION_HINT": precision, "INFERENCE_NUM_THREADS": question["threads"]}
    model = openvino.Core().compile_model(path, "CPU", settings)
    print(median_ms(question, lambda: model(image)))
