//! Prints what `cargo public-api` would, from rustdoc's JSON. That command would check every dependency again.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give a file of rustdoc's JSON")?;
    print!("{}", public_api::Builder::from_rustdoc_json(path).omit_blanket_impls(true).build()?);
    Ok(())
}
