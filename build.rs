fn main() {
    // These folders are compiled in, and cargo can't see that by itself.
    for folder in ["assets", "themes", "sessions"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
