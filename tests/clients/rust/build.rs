//! Links the test modules of the development build.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=GPUTIMER_BUILD_DIR");
    let build = env::var("GPUTIMER_BUILD_DIR").expect("run cargo through `./dev run`");
    println!("cargo::rustc-link-search=native={build}/test-modules");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{build}/test-modules");
}
