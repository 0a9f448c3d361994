#pragma once

struct FakeBoard {
  // That of CUDA's device 1, by device_uuids.cpp.
  const char* uuid = "GPU-a1020304-0506-0708-090a-0b0c0d0e0f10";
  bool hot = false;
  bool unsupported = false;
};

extern FakeBoard fake_board;
