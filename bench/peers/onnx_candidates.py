"""Cuts an exported model off at its candidates, and prints the new file's path."""

import json
import sys

import onnx

model = json.load(sys.stdin)["model"]
path = f"{model}.candidates.onnx"
onnx.utils.extract_model(model, path, ["image"], ["boxes", "scores"], check_model=False)
print(json.dumps(path))
