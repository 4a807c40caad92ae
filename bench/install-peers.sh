#!/usr/bin/env bash
# Installs the Python peers into bench/.peers, or into PLUMULE_PEERS. Plumule itself never needs them.
set -euo pipefail
peers="${PLUMULE_PEERS:-$(dirname "$0")/.peers}"
python3 -m venv "$peers"
"$peers/bin/python" -m pip install --no-compile torch torchvision ultralytics transformers \
  pycocotools faster-coco-eval ensemble-boxes onnx scipy
# Alone, which leaves out its telemetry.
"$peers/bin/python" -m pip install --no-compile --no-deps openvino
