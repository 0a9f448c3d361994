# Finding libgputimer, and building it where there is none.

import Libdl

const PACKAGE_VERSION = pkgversion(@__MODULE__)
const LIBRARY_NAME = Sys.iswindows() ? "libgputimer.dll" : "libgputimer.so.0"
const LIBRARY_FOLDERS = Sys.iswindows() ? ("bin",) : ("lib", "lib64")
const INSTALL_COMMAND = "using GPUTimer; GPUTimer.install()"

own_prefix(depot) = joinpath(depot, "gputimer", string(PACKAGE_VERSION))

function library_under(prefix)
    paths = filter(isfile, [joinpath(prefix, folder, LIBRARY_NAME) for folder in LIBRARY_FOLDERS])
    return isempty(paths) ? nothing : first(paths)
end

function open_library()
    # A second copy would have timers and reports of its own, so one that is loaded comes first.
    loaded = Libdl.dlopen(LIBRARY_NAME, Libdl.RTLD_LAZY | Libdl.RTLD_NOLOAD; throw_error = false)
    isnothing(loaded) || return loaded

    prefix = get(ENV, "GPUTIMER_PREFIX", "")
    if !isempty(prefix)
        path = library_under(abspath(prefix))
        isnothing(path) || return Libdl.dlopen(path)
        error(
            "GPUTIMER_PREFIX is $prefix, which has no $(LIBRARY_FOLDERS[1])/$LIBRARY_NAME; " *
            "set it to gputimer's prefix, or unset it and run `$INSTALL_COMMAND`",
        )
    end
    for depot in DEPOT_PATH
        path = library_under(own_prefix(depot))
        isnothing(path) || return Libdl.dlopen(path)
    end
    return @something Libdl.dlopen(LIBRARY_NAME; throw_error = false) error(
        "$LIBRARY_NAME was not found; run `$INSTALL_COMMAND` to build it, which needs git, " *
        "CMake and a C++20 compiler, or set GPUTIMER_PREFIX to the prefix of an installed copy",
    )
end

"""
    GPUTimer.library_path()

The libgputimer in use: one that the process has already, else the one under `GPUTIMER_PREFIX`,
else the one from [`GPUTimer.install`](@ref), else the system's.
"""
function library_path()
    library = open_library()
    path = Libdl.dlpath(library)
    text = ccall(Libdl.dlsym(library, :gpt_version_string), Cstring, ())
    version = VersionNumber(unsafe_string(text))
    version >= PACKAGE_VERSION || error(
        "$path is version $version, and GPUTimer needs $PACKAGE_VERSION; update it, or run " *
        "`$INSTALL_COMMAND`",
    )
    return path
end

# Pkg installs only the package's subfolder, so the rest comes from the same repository.
function fetch_sources(folder)
    checkout = normpath(pkgdir(@__MODULE__), "..", "..")
    isfile(joinpath(checkout, "capi", "include", "gputimer.h")) && return checkout

    # Not an import, which would make every load of this package wait for Pkg's.
    Pkg = Base.require(Base.PkgId(Base.UUID("44cfe95a-1eb2-52ea-b672-e2afdf69b78f"), "Pkg"))
    package = get(invokelatest(Pkg.dependencies), Base.PkgId(@__MODULE__).uuid, nothing)
    if isnothing(package) || isnothing(package.git_source)
        error("the active project did not add GPUTimer by its URL; activate one that did")
    end
    run(`git clone --quiet -- $(package.git_source) $folder`)
    run(`git -C $folder checkout --quiet $(package.git_revision)`)
    run(`git -C $folder checkout --quiet $(latest_commit_with(package.tree_hash, folder))`)
    return folder
end

# A branch moves on, and Pkg notes no commit: only the hash of the package's own folder.
function latest_commit_with(tree_hash, clone)
    commits = readlines(`git -C $clone rev-list HEAD`)
    questions = IOBuffer(join("$commit:bindings/julia\n" for commit in commits))
    trees = readlines(pipeline(`git -C $clone cat-file --batch-check`; stdin = questions))
    return commits[@something findfirst(startswith(tree_hash), trees) error(
        "the repository no longer has this version of GPUTimer; run `using Pkg; Pkg.update()`",
    )]
end

"""
    GPUTimer.install(; options = String[])

Builds libgputimer from the repository that this package came from, installs it in the first depot,
and returns its prefix. It has a module for each runtime whose headers are found. `options` go to
CMake.
"""
function install(; options = String[])
    isnothing(Sys.which("cmake")) && error("cmake is not on the PATH; install CMake 3.21 or later")
    prefix = own_prefix(first(DEPOT_PATH))
    mktempdir() do scratch
        sources, build = fetch_sources(joinpath(scratch, "sources")), joinpath(scratch, "build")
        run(`cmake -S $sources -B $build $options`)
        run(`cmake --build $build --parallel $(Sys.CPU_THREADS)`)
        run(`cmake --install $build --prefix $prefix`)
    end
    return prefix
end
