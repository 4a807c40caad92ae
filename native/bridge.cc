// The Node-API bridge to libtorch. It converts values by an operator's schema and calls the
// dispatcher; it knows nothing of models. src/tensor/bridge.ts types what it exports.
#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <ATen/ScalarOps.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/cpu/Utils.h>
#include <ATen/ops/empty.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <torch/csrc/autograd/autograd.h>

#include <cmath>
#include <cstring>
#include <sstream>

#include "guarded.h"
#include "pool.h"
#include "preconditions.h"

namespace {

using c10::IValue;
using c10::TypeKind;

// Owned by the Node environment, which frees it before libtorch's statics are destroyed.
struct State {
  // Handles are never reused, so a freed one cannot reach another tensor.
  std::unordered_map<int64_t, at::Tensor> tensors;
  int64_t nextHandle = 1;
  std::vector<c10::OperatorHandle> operators;
  Napi::FunctionReference wrap;
  // For each GPU in use, the stream that uploads run on beside its kernels.
  std::unordered_map<c10::DeviceIndex, c10::Stream> uploadStreams;
};

State& stateOf(Napi::Env env) { return *env.GetInstanceData<State>(); }

void expect(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(std::string("expected ") + what);
}

double toDouble(Napi::Value value) {
  expect(value.IsNumber(), "a number");
  return value.As<Napi::Number>().DoubleValue();
}

bool isWhole(double number) { return std::trunc(number) == number && std::abs(number) <= 0x1p53; }

int64_t toInt(Napi::Value value) {
  const double number = toDouble(value);
  expect(isWhole(number), "a whole number");
  return static_cast<int64_t>(number);
}

template <typename Enum>
Enum toEnum(Napi::Value value) {
  const int64_t code = toInt(value);
  expect(code >= 0 && code < static_cast<int64_t>(Enum::NumOptions), "a known code");
  return static_cast<Enum>(code);
}

bool toBool(Napi::Value value) {
  expect(value.IsBoolean(), "a boolean");
  return value.As<Napi::Boolean>().Value();
}

std::string toString(Napi::Value value) {
  expect(value.IsString(), "a string");
  return value.As<Napi::String>().Utf8Value();
}

at::Scalar toScalar(Napi::Value value) {
  if (value.IsBoolean()) return toBool(value);
  const double number = toDouble(value);
  return isWhole(number) ? at::Scalar(static_cast<int64_t>(number)) : at::Scalar(number);
}

at::Tensor toTensor(Napi::Value value) {
  expect(value.IsObject(), "a tensor");
  const Napi::Value handle = value.As<Napi::Object>().Get("handle");
  expect(handle.IsNumber(), "a tensor");
  const auto& tensors = stateOf(value.Env()).tensors;
  const auto found = tensors.find(toInt(handle));
  expect(found != tensors.end(), "a live tensor, but this one was freed");
  return found->second;
}

template <typename Convert>
auto toVector(Napi::Value value, Convert convert) {
  expect(value.IsArray(), "an array");
  const auto array = value.As<Napi::Array>();
  // An array with holes can claim a length that no memory holds.
  expect(array.Length() <= 1 << 24, "a shorter array");
  std::vector<decltype(convert(value))> items;
  for (uint32_t i = 0, length = array.Length(); i < length; i++) {
    items.push_back(convert(array.Get(i)));
  }
  return items;
}

IValue toIValue(Napi::Value value, const c10::TypePtr& type) {
  switch (type->kind()) {
    case TypeKind::OptionalType:
      if (value.IsNull() || value.IsUndefined()) return {};
      return toIValue(value, type->containedType(0));
    case TypeKind::TensorType:
      // As in Python, a number stands for a tensor that takes no part in type promotion.
      if (value.IsNumber()) return at::native::wrapped_scalar_tensor(toScalar(value));
      return toTensor(value);
    case TypeKind::IntType:
    case TypeKind::SymIntType:
      return toInt(value);
    case TypeKind::ScalarTypeType:
      return toEnum<at::ScalarType>(value);
    case TypeKind::MemoryFormatType:
      return toEnum<at::MemoryFormat>(value);
    case TypeKind::LayoutType:
      return toEnum<at::Layout>(value);
    case TypeKind::FloatType:
      return toDouble(value);
    case TypeKind::BoolType:
      return toBool(value);
    case TypeKind::NumberType:
      return toScalar(value);
    case TypeKind::AnyType:
    case TypeKind::StringType:
      return toString(value);
    case TypeKind::DeviceObjType:
      return at::Device(toString(value));
    case TypeKind::ListType: {
      const auto itemType = type->containedType(0);
      const bool symbolic = itemType->kind() == TypeKind::SymIntType;
      c10::impl::GenericList list(symbolic ? c10::TypePtr(c10::IntType::get()) : itemType);
      for (auto& item : toVector(value, [&](Napi::Value v) { return toIValue(v, itemType); })) {
        list.push_back(std::move(item));
      }
      return list;
    }
    default:
      throw std::invalid_argument("the bridge cannot pass a " + type->str());
  }
}

template <typename Items, typename Convert>
Napi::Array toArray(Napi::Env env, const Items& items, Convert convert) {
  auto array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); i++) array.Set(i, convert(items[i]));
  return array;
}

Napi::Value fromIValue(Napi::Env env, const IValue& value) {
  if (value.isNone()) return env.Null();
  if (value.isTensor()) {
    if (!value.toTensor().defined()) return env.Null();
    auto& state = stateOf(env);
    expect(!state.wrap.IsEmpty(), "setWrapper to be called first");
    const int64_t handle = state.nextHandle++;
    state.tensors.emplace(handle, value.toTensor());
    return state.wrap.Call({Napi::Number::New(env, handle)});
  }
  if (value.isBool()) return Napi::Boolean::New(env, value.toBool());
  if (value.isInt()) return Napi::Number::New(env, value.toInt());
  if (value.isDouble()) return Napi::Number::New(env, value.toDouble());
  if (value.isString()) return Napi::String::New(env, value.toStringRef());
  if (value.isList()) {
    return toArray(env, value.toListRef(), [&](const IValue& v) { return fromIValue(env, v); });
  }
  throw std::invalid_argument("the bridge cannot return a " + value.tagKind());
}

const c10::OperatorHandle& toOperator(Napi::Value value) {
  const auto& operators = stateOf(value.Env()).operators;
  const int64_t id = toInt(value);
  expect(id >= 0 && id < std::ssize(operators), "an id from findOperator");
  return operators[id];
}

Napi::Value findOperator(const Call& call) {
  auto& operators = stateOf(call.Env()).operators;
  operators.push_back(c10::Dispatcher::singleton().findSchemaOrThrow(toString(call[0]).c_str(),
                                                                     toString(call[1]).c_str()));
  return Napi::Number::New(call.Env(), operators.size() - 1);
}

Napi::Value schemaOf(const Call& call) {
  const auto env = call.Env();
  const auto& schema = toOperator(call[0]).schema();
  const auto describe = [&](const c10::Argument& argument) {
    auto entry = Napi::Object::New(env);
    entry.Set("name", argument.name());
    entry.Set("type", argument.real_type()->str());
    entry.Set("hasDefault", argument.default_value().has_value());
    return entry;
  };
  auto result = Napi::Object::New(env);
  result.Set("text", c10::toString(schema));
  result.Set("parameters", toArray(env, schema.arguments(), describe));
  result.Set("returns", toArray(env, schema.returns(), describe));
  return result;
}

Napi::Value callOperator(const Call& call) {
  const auto env = call.Env();
  const auto op = toOperator(call[0]);
  const auto& parameters = op.schema().arguments();
  const auto given = toVector(call[1], [](Napi::Value value) { return value; });
  expect(given.size() <= parameters.size(), "no more arguments than the schema has");
  torch::jit::Stack stack;
  stack.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); i++) {
    const auto& parameter = parameters[i];
    const Napi::Value value = i < given.size() ? given[i] : env.Undefined();
    try {
      const bool takesDefault = value.IsUndefined() && parameter.default_value();
      stack.push_back(takesDefault ? *parameter.default_value()
                                   : toIValue(value, parameter.real_type()));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(op.schema().name() + ", argument " + parameter.name() + ": " +
                                  error.what());
    }
  }
  preconditions::check(op.schema(), stack);
  op.callBoxed(stack);
  if (stack.size() == 1) return fromIValue(env, stack[0]);
  return toArray(env, stack, [&](const IValue& value) { return fromIValue(env, value); });
}

// Copies pinned memory to a GPU. The host does not wait, and the GPU's kernels wait only when they
// reach this point.
at::Tensor upload(const at::Tensor& pinned, at::Device device, const State& state) {
  const auto toDevice = [&] { return pinned.to(device, pinned.scalar_type(), /*non_blocking=*/true); };
  const auto side = state.uploadStreams.find(device.index());
  if (pinned.nbytes() < (64 << 10) || side == state.uploadStreams.end()) return toDevice();
  const auto kernels = at::accelerator::getCurrentStream(device.index());
  const c10::StreamGuard guard(side->second);
  const auto tensor = toDevice();
  c10::Event arrived(c10::kCUDA);
  arrived.record(side->second);
  arrived.block(kernels);
  tensor.record_stream(kernels);
  return tensor;
}

Napi::Value fromBytes(const Call& call) {
  expect(call[0].IsTypedArray(), "a typed array");
  const at::Device device(toString(call[3]));
  const auto options = at::dtype(toEnum<at::ScalarType>(call[2])).pinned_memory(device.is_cuda());
  const auto tensor = at::empty(toVector(call[1], toInt), options);
  const auto source = call[0].As<Napi::TypedArray>();
  expect(source.ByteLength() == tensor.nbytes(), "as many values as the shape holds");
  if (tensor.nbytes() > 0) {
    const auto* start = static_cast<char*>(source.ArrayBuffer().Data()) + source.ByteOffset();
    std::memcpy(tensor.data_ptr(), start, tensor.nbytes());
  }
  return fromIValue(call.Env(), device.is_cuda() ? upload(tensor, device, stateOf(call.Env()))
                                                 : tensor.to(device));
}

Napi::Value toBytes(const Call& call) {
  const auto tensor = toTensor(call[0]).detach().cpu().contiguous();
  auto buffer = Napi::ArrayBuffer::New(call.Env(), tensor.nbytes());
  if (tensor.nbytes() > 0) std::memcpy(buffer.Data(), tensor.const_data_ptr(), tensor.nbytes());
  return buffer;
}

Napi::Value describe(const Call& call) {
  const auto tensor = toTensor(call[0]);
  auto facts = Napi::Object::New(call.Env());
  facts.Set("shape", toArray(call.Env(), tensor.sizes(), [](int64_t n) { return double(n); }));
  facts.Set("dtype", static_cast<int>(tensor.scalar_type()));
  facts.Set("device", tensor.device().str());
  facts.Set("requiresGrad", tensor.requires_grad());
  return facts;
}

Napi::Value freeHandles(const Call& call) {
  for (const int64_t handle : toVector(call[0], toInt)) stateOf(call.Env()).tensors.erase(handle);
  return {};
}

Napi::Value liveTensors(const Call& call) {
  return Napi::Number::New(call.Env(), stateOf(call.Env()).tensors.size());
}

Napi::Value grad(const Call& call) {
  const auto gradients = torch::autograd::grad(
      toVector(call[0], toTensor), toVector(call[1], toTensor), toVector(call[2], toTensor),
      /*retain_graph=*/false, /*create_graph=*/false, /*allow_unused=*/true);
  return toArray(call.Env(), gradients, [&](const at::Tensor& g) { return fromIValue(call.Env(), g); });
}

Napi::Value setGradMode(const Call& call) {
  const bool before = c10::GradMode::is_enabled();
  c10::GradMode::set_enabled(toBool(call[0]));
  return Napi::Boolean::New(call.Env(), before);
}

Napi::Value setThreads(const Call& call) {
  const int64_t count = toInt(call[0]);
  expect(count >= 1 && count <= 4096, "from 1 to 4096 threads");
  at::set_num_threads(count);
  return {};
}

Napi::Value setSeed(const Call& call) {
  at::manual_seed(toInt(call[0]));
  return {};
}

Napi::Value hardware(const Call& call) {
  const auto env = call.Env();
  auto facts = Napi::Object::New(env);
  auto cpu = Napi::Object::New(env);
  for (const auto& [name, value] : at::cpu::get_cpu_capabilities()) {
    cpu.Set(name, fromIValue(env, value));
  }
  facts.Set("cpu", cpu);
  facts.Set("threads", at::get_num_threads());
  facts.Set("oneDnn", at::hasMKLDNN());
  facts.Set("gpus", at::detail::getCUDAHooks().getNumGPUs());
  facts.Set("mps", at::hasMPS());
  return facts;
}

// Makes a CUDA device the current one, and says whether it computes in bf16.
Napi::Value useGpu(const Call& call) {
  const at::Device device(toString(call[0]));
  at::globalContext().lazyInitDevice(c10::kCUDA);
  at::accelerator::setDeviceIndex(device.index());
  auto& streams = stateOf(call.Env()).uploadStreams;
  if (!streams.contains(device.index())) {
    const c10::impl::VirtualGuardImpl cuda(c10::kCUDA);
    // The default stream cannot be captured, and autograd ties a weight to the stream of its use.
    at::accelerator::setCurrentStream(cuda.getStreamFromGlobalPool(device));
    streams.emplace(device.index(), cuda.getStreamFromGlobalPool(device));
  }
  // fp32 means fp32; and cuDNN's attention builds a plan for every new number of queries.
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setSDPUseCuDNN(false);
  return Napi::Boolean::New(call.Env(),
                            at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8());
}

// Hands the current GPU's unused memory back, and returns the share of the card that is then free.
Napi::Value releaseGpuMemory(const Call& call) {
  at::accelerator::emptyCache();
  const auto [free, total] = at::accelerator::getMemoryInfo(at::accelerator::getDeviceIndex());
  return Napi::Number::New(call.Env(), double(free) / total);
}

Napi::Value setAutotuning(const Call& call) {
  at::globalContext().setBenchmarkCuDNN(toBool(call[0]));
  return {};
}

Napi::Value setWrapper(const Call& call) {
  expect(call[0].IsFunction(), "a function");
  stateOf(call.Env()).wrap = Napi::Persistent(call[0].As<Napi::Function>());
  return {};
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new State());
  c10::SetCPUAllocator(&PoolAllocator::instance(), /*priority=*/1);
  EXPORT(setWrapper);
  EXPORT(findOperator);
  EXPORT(schemaOf);
  EXPORT(callOperator);
  EXPORT(fromBytes);
  EXPORT(toBytes);
  EXPORT(describe);
  EXPORT(freeHandles);
  EXPORT(liveTensors);
  EXPORT(grad);
  EXPORT(setGradMode);
  EXPORT(setThreads);
  EXPORT(setSeed);
  EXPORT(hardware);
  EXPORT(useGpu);
  EXPORT(releaseGpuMemory);
  EXPORT(setAutotuning);
  return exports;
}

}  // namespace

NODE_API_MODULE(plumule_bridge, initialize)
