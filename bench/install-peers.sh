#!/usr/bin/env bash
# Installs the Python peers into bench/.peers, or into PLUMULE_PEERS. Plumule itself never needs them.
# They have an environment of their own, because PyPI's torchvision does not import beside our libtorch.
set -euo pipefail
peers="${PLUMULE_PEERS:-$(dirname "$0")/.peers}"
conda="$(command -v micromamba || command -v mamba || command -v conda)" || {
  echo "Install micromamba, mamba or conda first: https://mamba.readthedocs.io" >&2
  exit 1
}
"$conda" create --yes --prefix "$(realpath -m "$peers")" --override-channels --channel conda-forge \
  python=3.12 pip 'pytorch=*=cpu_mkl*' 'torchvision=*=cpu*' ultralytics pycocotools
"$peers/bin/python" -m pip install safetensors ensemble-boxes transformers onnx onnxruntime faster-coco-eval
# Alone, which leaves torch as it is, and leaves out OpenVINO's telemetry.
"$peers/bin/python" -m pip install --no-deps --upgrade ultralytics openvino
