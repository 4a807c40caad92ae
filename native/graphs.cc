// CUDA graphs. An addon of its own, since it alone needs CUDA's headers. src/tensor/graph.ts types it.
#include <ATen/cuda/CUDAGraph.h>

#include "guarded.h"

namespace {

using at::cuda::CUDAGraph;
using Graphs = std::unordered_map<int64_t, std::unique_ptr<CUDAGraph>>;

Graphs& graphsOf(const Call& call) { return *call.Env().GetInstanceData<Graphs>(); }

int64_t idOf(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }

// (id, work, sharer?): records the kernels that `work` launches, in the memory pool of `sharer`.
Napi::Value capture(const Call& call) {
  auto& graphs = graphsOf(call);
  const auto pool = call[2].IsNumber() ? graphs.at(idOf(call[2]))->pool() : at::cuda::graph_pool_handle();
  auto& graph = *(graphs[idOf(call[0])] = std::make_unique<CUDAGraph>());
  // NCCL's watchdog calls CUDA from its own thread meanwhile.
  graph.capture_begin(pool, cudaStreamCaptureModeThreadLocal);
  Napi::Value result;
  try {
    result = call[1].As<Napi::Function>().Call({});
  } catch (...) {
    // The first error names the cause; ending a spoilt capture only adds another.
    try {
      graph.capture_end();
    } catch (const c10::Error&) {
    }
    throw;
  }
  graph.capture_end();
  return result;
}

Napi::Value replay(const Call& call) {
  graphsOf(call).at(idOf(call[0]))->replay();
  return {};
}

Napi::Value forget(const Call& call) {
  graphsOf(call).erase(idOf(call[0]));
  return {};
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new Graphs());
  EXPORT(capture);
  EXPORT(replay);
  EXPORT(forget);
  return exports;
}

}  // namespace

NODE_API_MODULE(plumule_graphs, initialize)
