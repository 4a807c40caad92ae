// torch's wheel has gloo's code but not its headers, which ProcessGroupGloo.hpp includes. That class
// holds gloo's types only by pointer, and ranks.cc calls none of them, so these declarations serve.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace gloo {

struct Context {
  void setTimeout(std::chrono::milliseconds);
};

namespace transport {
class Device;
class UnboundBuffer {};
}  // namespace transport

namespace rendezvous {
struct Store {
  virtual void set(const std::string&, const std::vector<char>&);
  virtual std::vector<char> get(const std::string&);
  virtual void wait(const std::vector<std::string>&);
  virtual void wait(const std::vector<std::string>&, const std::chrono::milliseconds&);
};
}  // namespace rendezvous

}  // namespace gloo
