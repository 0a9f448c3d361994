#include "core/io/gzip.hpp"

#include <new>

#include "core/base/failure.hpp"
#include "core/base/per_process.hpp"
#include "core/platform/os.hpp"

namespace gpt::io {
namespace {

constexpr int stream_end = 1;
constexpr int out_of_memory = -4;
constexpr int needs_more = -5;
// The largest window, in gzip's wrapping.
constexpr int gzip_window = 15 + 16;
// zlib compares only the first digit.
constexpr const char* version = "1";

class Zlib {
 public:
  Zlib() {
    std::string reason;
    library_ = os::load_library(os::zlib_name, reason);
    if (!library_) {
      fail(GPT_ERROR_IO, "gzip needs zlib (%s); install it, or use a file that is not compressed",
           reason.c_str());
    }
  }

  // Every function of zlib that is used here takes a stream first, and gives a status.
  template <class... Arguments>
  int call(const char* name, ZlibStream& stream, Arguments... arguments) const noexcept {
    using Function = int (*)(ZlibStream*, Arguments...);
    return reinterpret_cast<Function>(os::find_symbol(library_, name))(&stream, arguments...);
  }

 private:
  void* library_;
};

constinit PerProcess<Zlib> zlib;

void require_started(int status) {
  if (status == out_of_memory) throw std::bad_alloc();
  if (status != 0) fail(GPT_ERROR_IO, "zlib does not start (status %d); reinstall it", status);
}

}  // namespace

Compressor::Compressor() {
  // A trace is compressed as fast as it is made, and the slower levels gain little on it.
  constexpr int fastest = 1, deflated = 8, memory_level = 8, any_data = 0;
  require_started(zlib.get().call("deflateInit2_", stream_, fastest, deflated, gzip_window,
                                  memory_level, any_data, version, int{sizeof stream_}));
}

Compressor::Compressor(Compressor& other) {
  require_started(zlib.get().call("deflateCopy", stream_, &other.stream_));
}

Compressor::~Compressor() {
  if (const Zlib* loaded = zlib.if_made()) loaded->call("deflateEnd", stream_);
}

void Compressor::compress(std::string_view text, Flush flush, std::string& out) {
  constexpr size_t longest_piece = 1 << 30;
  for (; text.size() > longest_piece; text.remove_prefix(longest_piece)) {
    compress(text.substr(0, longest_piece), Flush::all_so_far, out);
  }
  stream_.next_in = text.data();
  stream_.available_in = static_cast<unsigned>(text.size());
  do {
    char piece[1 << 14];
    stream_.next_out = piece;
    stream_.available_out = sizeof piece;
    zlib.get().call("deflate", stream_, static_cast<int>(flush));
    out.append(piece, sizeof piece - stream_.available_out);
  } while (stream_.available_out == 0);
}

Decompressor::Decompressor() {
  require_started(
      zlib.get().call("inflateInit2_", stream_, gzip_window, version, int{sizeof stream_}));
}

Decompressor::~Decompressor() {
  if (const Zlib* loaded = zlib.if_made()) loaded->call("inflateEnd", stream_);
}

int64_t Decompressor::decompress(std::string_view& packed, char* out, size_t room) {
  stream_.next_in = packed.data();
  stream_.available_in = static_cast<unsigned>(packed.size());
  stream_.next_out = out;
  stream_.available_out = static_cast<unsigned>(room);
  const int status = zlib.get().call("inflate", stream_, 0);
  if (status == out_of_memory) throw std::bad_alloc();
  if (status != 0 && status != stream_end && status != needs_more) return -1;
  packed.remove_prefix(packed.size() - stream_.available_in);
  const size_t count = room - stream_.available_out;
  // Parallel compressors write several streams, one after another.
  if (status == stream_end) zlib.get().call("inflateReset", stream_);
  return static_cast<int64_t>(count);
}

}  // namespace gpt::io
