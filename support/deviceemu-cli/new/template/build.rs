fn main() {
    deviceemu_build::kernels();
}
