//! Compiles proto/ with protox, so that the build needs no `protoc`.

use std::error::Error;
use std::path::PathBuf;

const PROTO: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PROTO}");
    let mut compiler = protox::Compiler::new([PROTO])?;
    compiler.include_imports(true).include_source_info(true).open_file("retentio.proto")?;
    let descriptors = PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.bin");
    std::fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    let generator = tonic_prost_build::configure().build_client(false).build_transport(false);
    Ok(generator.compile_fds(compiler.file_descriptor_set())?)
}
