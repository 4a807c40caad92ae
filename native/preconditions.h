// Nearly every operator checks its own arguments. These few trust their callers, and would write
// past a buffer or divide by zero. bench/faults/bridge.ts looks for others.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/function_schema.h>
#include <ATen/core/stack.h>

#include <algorithm>

namespace preconditions {

using c10::FunctionSchema;
using torch::jit::Stack;

inline void need(bool holds, const FunctionSchema& schema, size_t at, const char* what) {
  TORCH_CHECK(holds, schema.name(), ", argument ", schema.arguments()[at].name(), ": expected ", what);
}

// They walk each parameter and its companions as flat buffers of one length.
inline void ofFusedOptimizer(const FunctionSchema& schema, const Stack& stack) {
  const auto weights = stack[0].toListRef();
  for (size_t at = 0; at < stack.size(); at++) {
    if (!stack[at].isList() || schema.arguments()[at].name() == "state_steps") continue;
    const auto list = stack[at].toListRef();
    for (size_t i = 0; i < std::min(list.size(), weights.size()); i++) {
      const at::Tensor &own = list[i].toTensor(), &weight = weights[i].toTensor();
      need(own.sizes() == weight.sizes() && own.dtype() == weight.dtype() &&
               own.device() == weight.device() && own.is_non_overlapping_and_dense(),
           schema, at, "dense tensors with the parameters' shapes, types and device");
    }
  }
}

inline void ofOneDnn(const FunctionSchema& schema, const Stack& stack) {
  const auto isCount = [](const c10::IValue& n) { return n.toInt() >= 1 && n.toInt() <= 1 << 20; };
  for (size_t at = 0; at < stack.size(); at++) {
    const auto& name = schema.arguments()[at].name();
    const auto& value = stack[at];
    if (value.isTensor()) need(value.toTensor().is_cpu(), schema, at, "a tensor on the CPU");
    if (name == "groups") need(isCount(value), schema, at, "a positive number");
    if ((name == "stride" || name == "dilation") && value.isList()) {
      const auto steps = value.toListRef();
      need(std::all_of(steps.begin(), steps.end(), isCount), schema, at, "positive numbers");
    }
    // The scales follow their weight.
    if ((name == "w_scale" || name == "w_scales") && value.isTensor() && stack[at - 1].isTensor()) {
      const int64_t count = value.toTensor().numel();
      need(count == 1 || count == stack[at - 1].toTensor().size(0), schema, at,
           "one scale, or one for each output channel");
    }
  }
}

inline void check(const FunctionSchema& schema, const Stack& stack) {
  const std::string_view name = schema.name();
  if (name.starts_with("aten::_fused_adam") || name.starts_with("aten::_fused_sgd")) {
    ofFusedOptimizer(schema, stack);
  } else if (name.starts_with("mkldnn::") || name.starts_with("onednn::")) {
    ofOneDnn(schema, stack);
  } else if (name == "aten::embedding_bag") {
    const bool readsOffsets = stack[1].toTensor().numel() > 0 || stack[7].toBool();
    need(!readsOffsets || stack[2].toTensor().numel() > 0, schema, 2, "at least one bag");
  }
}

}  // namespace preconditions
