#pragma once

// All of larder but the SOCI backend, which is in <larder/soci.hpp>.

#include <larder/condition.hpp>
#include <larder/convert.hpp>
#include <larder/database.hpp>
#include <larder/errors.hpp>
#include <larder/inspection.hpp>
#include <larder/mapping.hpp>
#include <larder/options.hpp>
#include <larder/policy.hpp>
#include <larder/query.hpp>
#include <larder/repository.hpp>
#include <larder/rows.hpp>
#include <larder/selection.hpp>
#include <larder/stats.hpp>
#include <larder/value.hpp>
