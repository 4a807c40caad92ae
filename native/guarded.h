// Exports a function to Node so that whatever it throws becomes a JavaScript error.
#pragma once

#include <c10/util/Exception.h>
#include <napi.h>

using Call = Napi::CallbackInfo;

template <Napi::Value (*function)(const Call&)>
Napi::Value guarded(const Call& call) {
  try {
    return function(call);
  } catch (const Napi::Error&) {
    throw;
  } catch (const c10::Error& error) {
    throw Napi::Error::New(call.Env(), error.what_without_backtrace());
  } catch (const std::exception& error) {
    throw Napi::Error::New(call.Env(), error.what());
  }
}

#define EXPORT(name) exports.Set(#name, Napi::Function::New<guarded<name>>(env, #name))
