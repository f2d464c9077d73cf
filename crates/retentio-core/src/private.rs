//! Text inside `<private>` tags, which is never stored.

/// What stands in its place.
pub const MARK: &str = "[private]";
const NAME: &str = "private";

/// Replaces each element with [`MARK`]. Elements nest, and one that is never closed runs to the end.
pub fn strip(text: &mut String) {
    let (mut kept, mut copied, mut depth) = (String::new(), 0, 0_usize);
    for (at, _) in text.match_indices('<') {
        let Some((length, closes)) = tag(&text[at..]) else { continue };
        // In backticks, the tag is being talked about.
        let is_quoted = depth == 0 && text[..at].ends_with('`') && text[at + length..].starts_with('`');
        match (closes, depth) {
            _ if is_quoted => {}
            (true, 0) => {}
            (true, _) => (depth, copied) = (depth - 1, at + length),
            (false, 0) => {
                kept.extend([&text[copied..at], MARK]);
                depth = 1;
            }
            (false, _) => depth += 1,
        }
    }
    if !kept.is_empty() {
        kept.push_str(if depth == 0 { &text[copied..] } else { "" });
        *text = kept;
    }
}

/// The length of the tag with which the text starts, and whether it is a closing one.
fn tag(text: &str) -> Option<(usize, bool)> {
    let inside = text[1..].trim_start_matches(' ');
    let (closes, inside) = inside.strip_prefix('/').map_or((false, inside), |rest| (true, rest));
    let rest = inside.split_at_checked(NAME.len()).filter(|(name, _)| name.eq_ignore_ascii_case(NAME))?.1;
    let end = rest.find(['>', '<', '\n']).filter(|&end| rest[end..].starts_with('>'))?;
    let attributes = &rest[..end];
    let is_tag = attributes.trim().is_empty() || attributes.starts_with(' ') && attributes.contains('=');
    is_tag.then_some((text.len() - rest.len() + end + 1, closes))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_inside_goes() {
        for (text, kept) in [
            ("a <private>b\nc</private> d <PRIVATE >e</Private>", "a [private] d [private]"),
            ("<private why=\"x\">a <private>b</private> c</private>é", "[private]é"),
            ("a <private>b, and no end", "a [private]"),
            ("the `<private>` tag, <private@example.com>, <private key> and </private>", ""),
        ] {
            let mut stripped = text.to_owned();
            super::strip(&mut stripped);
            assert_eq!(stripped, if kept.is_empty() { text } else { kept });
        }
    }
}
