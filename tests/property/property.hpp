#pragma once

#include <rapidcheck.h>
#include <catch2/catch.hpp>

#include <cstdlib>
#include <sstream>

namespace property {

/// Checks a RapidCheck property on `cases` inputs from a fixed seed. `RC_PARAMS` replaces both, as
/// in `RC_PARAMS="seed=7 max_success=10000"`.
template <class Property>
void holds(int cases, Property&& check) {
  rc::detail::TestParams settings = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    settings.seed = 1;
    settings.maxSuccess = cases;
  }
  const auto result = rc::detail::checkTestable(std::forward<Property>(check),
                                                rc::detail::TestMetadata{}, settings);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  INFO("seed " << settings.seed << ": " << report.str());
  REQUIRE(result.template is<rc::detail::SuccessResult>());
}

}  // namespace property
