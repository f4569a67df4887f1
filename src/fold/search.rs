//! Byte searches that the compiler turns into vector instructions.

const BLOCK: usize = 16;

/// The first offset, at or after `from`, where the next `N` bytes pass `test`. Spaces follow the text.
///
/// A whole block is tested at once, which pays only if `test` has no branch: join its conditions
/// with `&` and `|`, and use the predicates below.
#[inline]
pub fn find<const N: usize>(bytes: &[u8], from: usize, test: impl Fn([u8; N]) -> bool) -> Option<usize> {
    let first_in = |block: &[u8; 2 * BLOCK]| {
        let mut passed = [0; BLOCK];
        for (offset, flag) in passed.iter_mut().enumerate() {
            *flag = u8::from(test(std::array::from_fn(|i| block[offset + i])));
        }
        let passed = u128::from_le_bytes(passed);
        (passed != 0).then(|| passed.trailing_zeros() as usize / 8)
    };
    let mut padded;
    let mut at = from;
    while at < bytes.len() {
        let rest = &bytes[at..];
        let block = match rest.first_chunk() {
            Some(block) => block,
            None => {
                padded = [b' '; 2 * BLOCK];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        if let Some(offset) = first_in(block) {
            return (offset < rest.len()).then_some(at + offset);
        }
        at += BLOCK;
    }
    None
}

#[inline]
pub fn is_letter(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26
}

#[inline]
pub fn is_digit(byte: u8) -> bool {
    byte.wrapping_sub(b'0') < 10
}

#[inline]
pub fn is_alphanumeric(byte: u8) -> bool {
    is_letter(byte) | is_digit(byte)
}

/// The end of the run of bytes from `from` that pass `test`.
#[inline]
pub fn run_end(bytes: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| test(byte)).count()
}

/// The start of the run of bytes up to `to` that pass `test`, going back no further than `floor`.
#[inline]
pub fn run_start(bytes: &[u8], floor: usize, to: usize, test: impl Fn(u8) -> bool) -> usize {
    to - bytes[floor..to].iter().rev().take_while(|&&byte| test(byte)).count()
}
