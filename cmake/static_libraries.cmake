# Sets `static_libraries` to static copies of the libraries that have one. The program links these,
# since each shared library adds to every start, and libarchive's brings libxml2, ICU and a crypto
# library for formats that we do not read. A copy counts only beside the shared library that was
# found, where it is of the same version.
set(static_libraries "")
foreach(shared IN LISTS LibArchive_LIBRARIES SQLite3_LIBRARIES RE2_LINK_LIBRARIES ZSTD_LINK_LIBRARIES)
  string(REGEX REPLACE "\\.so$" ".a" static "${shared}")
  if(static MATCHES "lib(archive|sqlite3|re2|zstd)\\.a$" AND EXISTS "${static}")
    list(APPEND static_libraries "${static}")
  endif()
endforeach()

# What the parts of libarchive that we call need in turn. glibc has an iconv of its own.
get_filename_component(library_folder "${LibArchive_LIBRARIES}" DIRECTORY)
foreach(name lzma bz2 iconv)
  find_library(${name}_library NAMES lib${name}.a ${name} PATHS ${library_folder} NO_DEFAULT_PATH)
  if(${name}_library)
    list(APPEND static_libraries "${${name}_library}")
  elseif(NOT name STREQUAL "iconv")
    list(FILTER static_libraries EXCLUDE REGEX "libarchive\\.a$")
  endif()
endforeach()
