#pragma once

#include "base/hash.hpp"

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

namespace larder::sql {

/// A connection's prepared statements by their text, the least recently used going first.
template <class Prepared>
class statement_cache {
 public:
  /// `prepare()` makes a `shared_ptr<Prepared>` if the text is new. Shared, because running one
  /// statement may prepare others.
  template <class Prepare>
  std::shared_ptr<Prepared> get(std::string_view text, Prepare prepare) {
    if (!order_.empty() && order_.front().text == text) return order_.front().prepared;
    if (const auto found = index_.find(text); found != index_.end()) {
      order_.splice(order_.begin(), order_, found->second);
      return found->second->prepared;
    }
    std::shared_ptr<Prepared> fresh = prepare();
    if (text.size() > most_bytes / 4) return fresh;
    order_.push_front({std::string{text}, fresh});
    index_.emplace(order_.front().text, order_.begin());
    bytes_ += text.size();
    while (order_.size() > most_statements || bytes_ > most_bytes) erase(order_.back().text);
    return fresh;
  }

  void erase(std::string_view text) {
    const auto found = index_.find(text);
    if (found == index_.end()) return;
    const auto place = found->second;
    index_.erase(found);
    bytes_ -= place->text.size();
    order_.erase(place);
  }

  void clear() {
    index_.clear();
    order_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr std::size_t most_statements = 256;
  static constexpr std::size_t most_bytes = std::size_t{256} << 10U;

  struct entry {
    std::string text;
    std::shared_ptr<Prepared> prepared;
  };
  struct text_hash {
    std::size_t operator()(std::string_view text) const { return base::hash(text); }
  };

  std::list<entry> order_;
  std::unordered_map<std::string_view, typename std::list<entry>::iterator, text_hash> index_;
  std::size_t bytes_ = 0;
};

}  // namespace larder::sql
