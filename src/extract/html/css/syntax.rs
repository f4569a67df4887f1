//! Splits CSS text into its pieces.

/// The position of the first of `stops` that is outside strings, escapes and brackets.
pub fn find_outside(css: &str, stops: &[u8]) -> Option<usize> {
    let (mut depth, mut quote) = (0usize, None);
    let mut bytes = css.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (_, b'\\') => drop(bytes.next()),
            (Some(open), _) => quote = Some(open).filter(|_| byte != open && byte != b'\n'),
            _ if depth == 0 && stops.contains(&byte) => return Some(at),
            (_, b'"' | b'\'') => quote = Some(byte),
            (_, b'(' | b'[' | b'{') => depth += 1,
            (_, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// What comes before and after the first of `stops`; without one, all of `css` comes before.
pub fn cut<'a>(css: &'a str, stops: &[u8]) -> (&'a str, &'a str) {
    find_outside(css, stops).map_or((css, ""), |at| (&css[..at], &css[at + 1..]))
}

/// The trimmed, non-empty pieces between `stops`.
pub fn split<'a>(mut css: &'a str, stops: &'static [u8]) -> impl Iterator<Item = &'a str> {
    let next = move || {
        let (piece, rest) = cut(Some(css).filter(|css| !css.is_empty())?, stops);
        css = rest;
        Some(piece.trim())
    };
    std::iter::from_fn(next).filter(|piece| !piece.is_empty())
}

/// The parts of a value or of a function's arguments.
pub fn terms(value: &str) -> impl Iterator<Item = &str> {
    split(value, b" \t\r\n,/")
}

/// The name and the arguments of a term such as `scale(0)`.
pub fn function(term: &str) -> Option<(&str, &str)> {
    term.strip_suffix(')')?.split_once('(')
}

/// `css` in lower case and without its comments.
pub fn normalise(css: &str) -> String {
    let mut kept = String::with_capacity(css.len());
    let mut quote = None;
    let mut chars = css.chars();
    while let Some(c) = chars.next() {
        if quote.is_none()
            && c == '/'
            && let Some(comment) = chars.as_str().strip_prefix('*')
        {
            chars = comment.split_once("*/").map_or("", |(_, after)| after).chars();
            continue;
        }
        kept.push(c);
        match (quote, c) {
            (_, '\\') => kept.extend(chars.next()),
            (Some(open), _) if c == open || c == '\n' => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            _ => {}
        }
    }
    kept.make_ascii_lowercase();
    kept
}

/// Takes a name from the front of `css`, resolving escapes such as `\6e` and `\:`.
pub fn take_name(css: &mut &str) -> String {
    let mut name = String::new();
    loop {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii() || c == '-' || c == '_';
        let (plain, rest) = css.split_at(css.find(|c| !is_plain(c)).unwrap_or(css.len()));
        name.push_str(plain);
        *css = rest;
        let Some(escape) = rest.strip_prefix('\\') else { return name };
        let (digits, after) =
            escape.split_at(escape.bytes().take(6).take_while(u8::is_ascii_hexdigit).count());
        if let Ok(code) = u32::from_str_radix(digits, 16) {
            name.extend(char::from_u32(code).map(|c| c.to_ascii_lowercase()));
            *css = after.strip_prefix(' ').unwrap_or(after);
        } else {
            let mut chars = escape.chars();
            name.extend(chars.next());
            *css = chars.as_str();
        }
    }
}

pub struct Declaration {
    pub property: String,
    pub value: String,
    pub important: bool,
}

/// The declarations of a normalised block or `style` attribute.
pub fn declarations(block: &str) -> impl Iterator<Item = Declaration> {
    split(block, b";").filter_map(|mut rest| {
        let property = take_name(&mut rest);
        let (mut value, priority) = cut(rest.trim_start().strip_prefix(':')?.trim_start(), b"!");
        let value = take_name(&mut value) + value.trim_end();
        Some(Declaration { property, value, important: priority.trim() == "important" })
    })
}
