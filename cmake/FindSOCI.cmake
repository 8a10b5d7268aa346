# Finds SOCI where it comes with no CMake package, as on Debian.
#
#   find_package(SOCI 4.0.3 COMPONENTS sqlite3 postgresql)
#
# Defines SOCI_VERSION, SOCI::core, and SOCI::<component> for each backend found.

find_path(SOCI_INCLUDE_DIR soci/soci.h)
if(SOCI_INCLUDE_DIR)
  file(STRINGS "${SOCI_INCLUDE_DIR}/soci/version.h" soci_version_line REGEX "#define SOCI_VERSION ")
  string(REGEX MATCH "[0-9]+" soci_number "${soci_version_line}")
  math(EXPR soci_major "${soci_number} / 100000")
  math(EXPR soci_minor "${soci_number} / 100 % 1000")
  math(EXPR soci_patch "${soci_number} % 100")
  set(SOCI_VERSION "${soci_major}.${soci_minor}.${soci_patch}")
endif()

set(soci_parts core ${SOCI_FIND_COMPONENTS})
foreach(part IN LISTS soci_parts)
  find_library(SOCI_${part}_LIBRARY soci_${part})
  if(SOCI_INCLUDE_DIR AND SOCI_${part}_LIBRARY)
    set(SOCI_${part}_FOUND TRUE)
    if(NOT TARGET SOCI::${part})
      add_library(SOCI::${part} UNKNOWN IMPORTED)
      set_target_properties(SOCI::${part} PROPERTIES
        IMPORTED_LOCATION "${SOCI_${part}_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${SOCI_INCLUDE_DIR}")
    endif()
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SOCI
  REQUIRED_VARS SOCI_core_LIBRARY SOCI_INCLUDE_DIR
  VERSION_VAR SOCI_VERSION
  HANDLE_VERSION_RANGE
  HANDLE_COMPONENTS
  REASON_FAILURE_MESSAGE "larder needs SOCI 4.0.3 or a later 4.0 release (Debian: libsoci-dev).")
