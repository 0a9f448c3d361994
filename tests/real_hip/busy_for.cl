// The fake HSA library knows this name, and takes `ns` over it.
kernel void busy_for(long ns) {}
