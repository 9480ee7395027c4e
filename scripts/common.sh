# shellcheck shell=bash
# What the scripts share. Sourced, from the top of the checkout.

BUILD_PACKAGES=(
    gcc g++ cmake make ninja-build pkg-config python3
    glslang-dev spirv-tools spirv-headers libspirv-cross-c-shared-dev
    libvulkan-dev mesa-vulkan-drivers
    libuv1-dev libcjson-dev libglfw3-dev libpng-dev libjpeg-dev libxxhash-dev uthash-dev
)

# What every script that runs tests needs. llvm turns a sanitizer's addresses into lines.
# shellcheck disable=SC2034 # used by those scripts
TEST_PACKAGES=(
    clang libclang-rt-dev lld llvm libcmocka-dev git patch
    python3-pytest python3-pytest-xdist python3-numpy python3-pil python3-jsonschema
    glslang-tools vulkan-validationlayers vulkan-tools xvfb xauth
)

# install_packages PACKAGE...: installs those that are missing, and what a build needs.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. The build needs the like of:" \
            "${BUILD_PACKAGES[*]} $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "${BUILD_PACKAGES[@]}" "$@"; do
        if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
            missing+=("$package")
        fi
    done
    if [ ${#missing[@]} -eq 0 ]; then
        return
    fi
    echo "Installing: ${missing[*]}" >&2
    if [ "$(id -u)" -ne 0 ]; then
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

step() {
    printf '\n== %s (%d s)\n' "$1" "$SECONDS"
}

# configure FOLDER CMAKE_OPTION...: a folder that was configured by hand keeps its generator and
# flags. A new one gets those that build soonest: debug information for backtraces only, and the
# linker in $LINKER, or else gold.
configure() {
    local folder=$1 linker=${LINKER:-gold} first=() kind
    shift
    if [ ! -f "$folder/CMakeCache.txt" ]; then
        first=(-G Ninja -DCMAKE_{C,CXX}_FLAGS_RELWITHDEBINFO="-O2 -g1 -DNDEBUG")
        if command -v "ld.$linker" >/dev/null; then
            for kind in EXE MODULE; do
                first+=("-DCMAKE_${kind}_LINKER_FLAGS_INIT=-fuse-ld=$linker")
            done
        fi
    fi
    cmake -S . -B "$folder" "${first[@]}" --log-level=WARNING "$@" >&2
}

# configure_clang FOLDER LEVEL CMAKE_OPTION...: with tests, assertions, and warnings as errors.
configure_clang() {
    local folder=$1 level=$2
    shift 2
    # CMake would answer a change of compiler by forgetting the other options.
    if ! grep --quiet --no-messages '^CMAKE_C_COMPILER:.*clang' "$folder/CMakeCache.txt"; then
        rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
    fi
    # gold warns thousands of times about AddressSanitizer's symbols.
    CC=clang CXX=clang++ LINKER=lld configure "$folder" -DSHADELINE_TESTS=ON -DSHADELINE_WERROR=ON \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_{C,CXX}_FLAGS_DEBUG="$level -g1" "$@"
}

# One tree serves the unit tests, the fuzzers and the soak. Optimising it would triple its build.
configure_sanitized() {
    configure_clang build/sanitized -O0 -DSHADELINE_SANITIZE=address,undefined,fuzzer-no-link
}

configure_threads() {
    configure_clang build/threads -O0 -DSHADELINE_SANITIZE=thread
}

# build FOLDER [TARGET...]
build() {
    cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"}
}

run_ctest() {
    ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure
}

# The tests spend some of their time waiting for other processes.
run_pytest() {
    /usr/bin/python3 -m pytest -q -rs -n "$(($(nproc) + 1))" -p no:cacheprovider "$@"
}

# run_npm SCRIPT: runs a script of the VS Code extension, first installing what its lock file lists.
run_npm() (
    cd editor-plugin/vscode || exit
    if ! cmp --silent package-lock.json node_modules/.installed-lock.json; then
        npm ci --prefer-offline --loglevel=error >&2 || exit
        cp package-lock.json node_modules/.installed-lock.json
    fi
    npm run --silent "$1"
)
