int some_other_library() { return 0; }
