// A CPU allocator that keeps large freed blocks for reuse. malloc hands them back to the kernel,
// so without it every step page-faults its activations afresh.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/impl/alloc_cpu.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

class PoolAllocator final : public c10::Allocator {
 public:
  // Never destroyed: libtorch's own static tensors are freed after this library's statics.
  static PoolAllocator& instance() {
    static auto* pool = new PoolAllocator();
    return *pool;
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* data = bytes == 0 ? nullptr : take(bytes);
    return {data, data, &release, c10::Device(c10::kCPU)};
  }

  c10::DeleterFnPtr raw_deleter() const override { return &release; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  // A block starts with its own size, padded so that the data keeps libtorch's alignment.
  static constexpr size_t kHeader = 64;
  static constexpr size_t kSmallestPooled = 32 << 10;
  static constexpr size_t kIdleAllowance = 256 << 20;

  std::mutex mutex_;
  std::unordered_map<size_t, std::vector<char*>> idle_;
  size_t idleBytes_ = 0, usedBytes_ = 0, peakUsedBytes_ = 0;

  void* take(size_t bytes) {
    size_t size = bytes + kHeader;
    char* block = nullptr;
    if (size >= kSmallestPooled) {
      // Eight sizes to each doubling, so that tensors of nearly equal size share blocks.
      const size_t grain = std::bit_floor(size) / 8;
      size = (size + grain - 1) / grain * grain;
      block = takeIdle(size);
    }
    if (!block) block = fresh(size);
    if (size >= kSmallestPooled) {
      std::lock_guard guard(mutex_);
      usedBytes_ += size;
      peakUsedBytes_ = std::max(peakUsedBytes_, usedBytes_);
    }
    return block + kHeader;
  }

  char* takeIdle(size_t size) {
    std::lock_guard guard(mutex_);
    if (auto& blocks = idle_[size]; !blocks.empty()) {
      char* block = blocks.back();
      blocks.pop_back();
      idleBytes_ -= size;
      return block;
    }
    // Changing shapes strand blocks of sizes that nobody asks for again; this bounds them.
    if (idleBytes_ > kIdleAllowance + peakUsedBytes_) {
      for (auto& [_, blocks] : idle_) std::for_each(blocks.begin(), blocks.end(), c10::free_cpu);
      idle_.clear();
      idleBytes_ = 0;
    }
    return nullptr;
  }

  static char* fresh(size_t size) {
    auto* block = static_cast<char*>(c10::alloc_cpu(size));
#ifdef __linux__
    if (size >= (2 << 20)) {
      const size_t toPage = -reinterpret_cast<uintptr_t>(block) % 4096;
      madvise(block + toPage, size - toPage, MADV_HUGEPAGE);
    }
#endif
    *reinterpret_cast<size_t*>(block) = size;
    return block;
  }

  static void release(void* data) {
    if (!data) return;
    char* block = static_cast<char*>(data) - kHeader;
    const size_t size = *reinterpret_cast<size_t*>(block);
    if (size < kSmallestPooled) return c10::free_cpu(block);
    auto& pool = instance();
    std::lock_guard guard(pool.mutex_);
    pool.idle_[size].push_back(block);
    pool.idleBytes_ += size;
    pool.usedBytes_ -= size;
  }
};
