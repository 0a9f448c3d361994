//! Finds libgputimer: under `GPUTIMER_PREFIX`, else by pkg-config, else built from this repository.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{exit, Command};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let folder = from_prefix().unwrap_or_else(|| {
        refuse_another_target();
        from_pkg_config().unwrap_or_else(|| from_source(&out))
    });
    println!("cargo::rustc-link-search=native={}", within_target(&folder, &out).display());
    println!("cargo::rustc-link-lib=dylib=gputimer");
    println!("cargo::metadata=libdir={}", folder.display());
}

fn fail(message: &str) -> ! {
    eprintln!("{message}");
    exit(1)
}

fn from_prefix() -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed=GPUTIMER_PREFIX");
    let prefix = PathBuf::from(env::var_os("GPUTIMER_PREFIX").filter(|value| !value.is_empty())?);
    if prefix.is_relative() {
        fail("GPUTIMER_PREFIX is relative, and cargo builds in another folder; give the full path");
    }
    let has_library = |folder: &PathBuf| {
        ["libgputimer.so", "libgputimer.dll.a"].iter().any(|name| folder.join(name).exists())
    };
    let found = ["lib", "lib64"].iter().map(|name| prefix.join(name)).find(has_library);
    found.or_else(|| {
        fail(&format!(
            "GPUTIMER_PREFIX is {}, which has no lib/libgputimer.so; set it to the prefix that \
             gputimer is installed in, or unset it to build the library here",
            prefix.display()
        ))
    })
}

/// pkg-config and CMake would give the host's library.
fn refuse_another_target() {
    let target = env::var("TARGET").expect("cargo sets TARGET");
    if target != env::var("HOST").expect("cargo sets HOST") {
        fail(&format!(
            "to cross-compile, build libgputimer for {target} with CMake, install it, and set \
             GPUTIMER_PREFIX to its prefix"
        ));
    }
}

fn from_pkg_config() -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed=PKG_CONFIG_PATH");
    let ask = |question: &str| {
        let answer = Command::new("pkg-config").args([question, "gputimer"]).output().ok()?;
        String::from_utf8(answer.stdout).ok().filter(|_| answer.status.success())
    };
    ask(concat!("--atleast-version=", env!("CARGO_PKG_VERSION")))?;
    ask(concat!("--max-version=", env!("CARGO_PKG_VERSION_MAJOR"), ".999.999"))?;
    // pkgconf escapes spaces even in a variable.
    Path::new(&ask("--variable=libdir")?.trim().replace("\\ ", " ")).canonicalize().ok()
}

fn from_source(out: &Path) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    for source in ["CMakeLists.txt", "capi", "cmake", "core"] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let build = out.join("build");
    let jobs = env::var("NUM_JOBS").expect("cargo sets NUM_JOBS");
    run_cmake(Command::new("cmake").arg("-S").arg(&root).arg("-B").arg(&build));
    run_cmake(Command::new("cmake").arg("--build").arg(&build).args(["--parallel", &jobs]));
    build.join("lib")
}

fn run_cmake(command: &mut Command) {
    let problem = match command.status() {
        Ok(status) if status.success() => return,
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    fail(&format!(
        "building libgputimer failed ({problem}) at {command:?}; it needs CMake 3.21 and a C++20 \
         compiler, or set GPUTIMER_PREFIX to an installed copy"
    ));
}

/// `cargo run` and `cargo test` find only those libraries whose path is inside the target folder.
#[cfg(unix)]
fn within_target(folder: &Path, out: &Path) -> PathBuf {
    let link = out.join("lib");
    // There is none to remove on the first run.
    let _ = std::fs::remove_file(&link);
    std::os::unix::fs::symlink(folder, &link).expect("OUT_DIR is writable");
    link
}

#[cfg(not(unix))]
fn within_target(folder: &Path, _out: &Path) -> PathBuf {
    folder.to_owned()
}
