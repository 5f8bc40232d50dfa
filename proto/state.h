#pragma once

#include <cstdint>
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "proto/error.h"

// How a function's state gets into a checkpoint and back. Both directions are one call, with the same values:
//
//   void save(StateWriter& state) override { state(latest_time_, totals_by_symbol_); }
//   void restore(StateReader& state) override { state(latest_time_, totals_by_symbol_); }
//
// A value may be a number or a plain struct without pointers; a standard string, container, pair, tuple or optional of
// such values; or a class that lists its members in `void persist(auto& state) { state(count_, names_); }`.
namespace braid {
namespace state_kinds {

template <class T, class State>
concept Listed = requires(T value, State state) { value.persist(state); };
template <class T>
concept Pair = requires { typename T::first_type; };
template <class T, class State>
concept Plain =
    !Pair<T> && std::is_trivially_copyable_v<T> && !Listed<T, State> && !std::is_pointer_v<T> && !std::ranges::view<T>;
template <class T, class State>
concept PlainRun = std::ranges::contiguous_range<T> && Plain<std::ranges::range_value_t<T>, State>;
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };
template <class T>
concept Optional = requires(T value) { value.has_value(); };

}  // namespace state_kinds

class StateWriter {
 public:
  // Appends to `bytes`.
  explicit StateWriter(std::string& bytes) : bytes_(bytes) {}

  void operator()(const auto&... values) { (put(values), ...); }
  void raw(const void* data, size_t size) { bytes_.append(static_cast<const char*>(data), size); }
  size_t size() const { return bytes_.size(); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (state_kinds::Listed<T, StateWriter>) {
      const_cast<T&>(value).persist(*this);
    } else if constexpr (state_kinds::Plain<T, StateWriter>) {
      raw(&value, sizeof value);
    } else if constexpr (state_kinds::Tuple<T>) {
      std::apply(*this, value);
    } else if constexpr (state_kinds::Optional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (state_kinds::PlainRun<T, StateWriter>) {
      put(uint64_t{value.size()});
      raw(value.data(), value.size() * sizeof *value.data());
    } else {
      put(uint64_t{value.size()});
      for (const typename T::value_type& element : value) put(element);
    }
  }

  std::string& bytes_;
};

class StateReader {
 public:
  explicit StateReader(std::string_view bytes) : bytes_(bytes) {}

  // Overwrites `values`. Throws if the state has too few bytes left.
  void operator()(auto&... values) { (get(values), ...); }
  void raw(void* data, size_t size) {
    require(size);
    if (size > 0) std::memcpy(data, bytes_.data(), size);
    bytes_.remove_prefix(size);
  }
  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }
  bool exhausted() const { return bytes_.empty(); }

 private:
  void require(size_t size) const {
    if (size > bytes_.size()) throw Error("more state was read than was saved; restore must mirror save");
  }
  size_t read_count() {
    const auto count = read<uint64_t>();
    require(count);
    return count;
  }

  template <class T>
  void get(T& value) {
    if constexpr (state_kinds::Listed<T, StateReader>) {
      value.persist(*this);
    } else if constexpr (state_kinds::Plain<T, StateReader>) {
      raw(&value, sizeof value);
    } else if constexpr (state_kinds::Tuple<T>) {
      std::apply([this](auto&... members) { (get(members), ...); }, value);
    } else if constexpr (state_kinds::Optional<T>) {
      value.reset();
      if (read<bool>()) get(value.emplace());
    } else if constexpr (state_kinds::PlainRun<T, StateReader>) {
      value.resize(read_count());
      raw(value.data(), value.size() * sizeof *value.data());
    } else {
      value.clear();
      for (size_t remaining = read_count(); remaining > 0; --remaining) get_element(value);
    }
  }

  template <class T>
  void get_element(T& container) {
    if constexpr (requires { typename T::mapped_type; }) {
      auto key = read<typename T::key_type>();
      container.emplace(std::move(key), read<typename T::mapped_type>());
    } else {
      container.insert(container.end(), read<typename T::value_type>());
    }
  }

  std::string_view bytes_;
};

}  // namespace braid
