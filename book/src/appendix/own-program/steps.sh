cargo new double
cd double
cargo add cudarc@0.19.10 --no-default-features \
    --features std,driver,nvrtc,dynamic-loading,cuda-12000
cargo add --path "$BOOK/support/deviceemu"
cat "$BOOK/support/deviceemu-cli/new/template/profiles.toml" >> Cargo.toml
cp "$BOOK/book/src/appendix/own-program/double.rs" src/main.rs
cp "$BOOK/support/deviceemu/tests/kernels/double.ptx" .
cargo test
