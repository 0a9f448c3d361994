//! Passes the library's folder on, as cargo shows it only to direct dependents.

fn main() {
    let folder = std::env::var("DEP_GPUTIMER_LIBDIR").expect("gputimer-sys names the folder");
    println!("cargo::metadata=libdir={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
