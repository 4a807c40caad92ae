// Forms a c10d process group and registers it by name, after which its collectives are ordinary
// operators. It is compiled only where a run has several ranks. src/tensor/ranks.ts types it.
#include <ATen/DeviceAccelerator.h>
#include <torch/version.h>

#include <torch/csrc/distributed/c10d/GroupRegistry.hpp>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#if __has_include(<torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>)
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#elif defined(USE_C10D_NCCL)
// Later libtorch has only its second NCCL backend.
#include <torch/csrc/distributed/c10d/nccl2/ProcessGroupNCCL.hpp>
using c10d::nccl2::ProcessGroupNCCL;
#endif

#include "guarded.h"

namespace {

using namespace c10d;
using c10::make_intrusive;

Napi::Value join(const Call& call) {
  const auto given = call[0].As<Napi::Object>();
  const auto text = [&](const char* key) { return given.Get(key).As<Napi::String>().Utf8Value(); };
  const auto number = [&](const char* key) { return given.Get(key).As<Napi::Number>().Int32Value(); };
  const auto flag = [&](const char* key) { return given.Get(key).As<Napi::Boolean>().Value(); };
  const int rank = number("rank"), count = number("count");
  const std::chrono::seconds timeout(number("timeoutSeconds"));

  TCPStoreOptions meeting;
  meeting.port = number("port");
  meeting.isServer = flag("hostsStore");
  meeting.timeout = timeout;
#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 16
  // Node exports a libuv of its own.
  meeting.useLibUV = false;
#endif
  const auto store = make_intrusive<TCPStore>(text("host"), meeting);
  const auto part = [&](const char* name) {
    return make_intrusive<PrefixStore>(text("name") + name, store);
  };

  const auto group = make_intrusive<ProcessGroup>(part("/group"), rank, count);
  group->setDefaultBackend(ProcessGroup::GLOO);
  group->setBackend(c10::kCPU, ProcessGroup::GLOO,
                    make_intrusive<ProcessGroupGloo>(part("/gloo"), rank, count,
                                                     ProcessGroupGloo::Options::create_default(timeout)));
#ifdef USE_C10D_NCCL
  if (flag("nccl")) {
    const auto options = ProcessGroupNCCL::Options::create();
    options->timeout = timeout;
    group->setBoundDeviceId(at::Device(c10::kCUDA, at::accelerator::getDeviceIndex()));
    group->setBackend(c10::kCUDA, ProcessGroup::NCCL,
                      make_intrusive<ProcessGroupNCCL>(part("/nccl"), rank, count, options));
  }
#endif
  register_process_group(text("name"), group);
  // The registry holds a weak reference.
  *call.Env().GetInstanceData<c10::intrusive_ptr<ProcessGroup>>() = group;
  return {};
}

// (cleanly): a group that lost a rank is aborted, since its pending work will never end.
Napi::Value leave(const Call& call) {
  auto& group = *call.Env().GetInstanceData<c10::intrusive_ptr<ProcessGroup>>();
  if (group) call[0].As<Napi::Boolean>().Value() ? group->shutdown() : group->abort();
  unregister_all_process_groups();
  group.reset();
  return {};
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new c10::intrusive_ptr<ProcessGroup>());
  EXPORT(join);
  EXPORT(leave);
  return exports;
}

}  // namespace

NODE_API_MODULE(plumule_ranks, initialize)
