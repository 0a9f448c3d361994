// gzip, through the system's zlib. That is loaded for the first file that needs it, so that a
// program which has its own zlib, or none, can still load this library.
#pragma once

#include <string>
#include <string_view>

namespace gpt::io {

// zlib's z_stream, whose size zlib checks.
struct ZlibStream {
  const char* next_in;
  unsigned available_in;
  unsigned long total_in;
  char* next_out;
  unsigned available_out;
  unsigned long total_out;
  const char* message;
  void* state_and_allocator[4];
  int data_type;
  unsigned long checksum_and_reserve[2];
};

class Compressor {
 public:
  Compressor();
  // The copy goes on from the same place, so one stream can be given several endings.
  Compressor(Compressor& other);
  Compressor& operator=(const Compressor&) = delete;
  ~Compressor();

  // zlib's own numbers. After `all_so_far`, the output unpacks to everything that was given.
  enum class Flush : int { all_so_far = 2, finish = 4 };
  void compress(std::string_view text, Flush flush, std::string& out);

 private:
  ZlibStream stream_{};
};

class Decompressor {
 public:
  Decompressor();
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  // Takes what it can from `packed`, and returns how much it has put in `out`; -1 for damage.
  int64_t decompress(std::string_view& packed, char* out, size_t room);

 private:
  ZlibStream stream_{};
};

}  // namespace gpt::io
