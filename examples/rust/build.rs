// Lets the program find libgputimer when it is started without cargo.
fn main() {
    let folder = std::env::var("DEP_GPUTIMER_RS_LIBDIR").unwrap();
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
}
