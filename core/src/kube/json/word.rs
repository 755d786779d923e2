//! Looks at eight bytes at once. A byte is marked by its high bit.

const ONES: u64 = u64::from_le_bytes([0x01; 8]);
const LOW_BITS: u64 = ONES * 0x7f;
pub(super) const ALL_MARKED: u64 = !LOW_BITS;

#[derive(Clone, Copy)]
pub(super) struct Word(u64);

impl Word {
    #[inline]
    pub(super) fn of(bytes: &[u8; 8]) -> Self {
        Self(u64::from_le_bytes(*bytes))
    }

    /// The first eight bytes, filled up with zeros.
    #[inline]
    pub(super) fn padded(bytes: &[u8]) -> Self {
        let short = || Self(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        bytes.first_chunk().map_or_else(short, Self::of)
    }

    /// With a zero for each byte that a backslash escapes. Also gives its width, which is 9 if that is the next byte.
    #[inline]
    pub(super) fn without_escaped(mut self) -> (Self, usize) {
        let mut backslashes = self.marks([b'\\']);
        while backslashes != 0 {
            let Some(escaped) = 0xffu64.checked_shl(backslashes.trailing_zeros() + 1) else {
                return (self, 9);
            };
            self.0 &= !escaped;
            backslashes &= (backslashes - 1) & !escaped;
        }
        (self, 8)
    }

    /// Marks the bytes that are one of these.
    #[inline]
    pub(super) fn marks<const N: usize>(self, wanted: [u8; N]) -> u64 {
        wanted.iter().fold(0, |marks, &byte| marks | Self(self.0 ^ (ONES * u64::from(byte))).marks_below(1))
    }

    /// Marks the bytes below `limit`, which is from 1 to 128.
    #[inline]
    pub(super) fn marks_below(self, limit: u8) -> u64 {
        !(((self.0 & LOW_BITS) + ONES * u64::from(128 - limit)) | self.0) & ALL_MARKED
    }

    /// All five are among the last five of ASCII, or differ from those in one bit.
    #[inline]
    pub(super) fn may_have_bracket_or_backslash(self) -> bool {
        Self(self.0 | (ONES * 0x20)).marks_below(b'{') != ALL_MARKED
    }

    /// Marks those that open and those that close. Brackets and braces differ in one bit.
    #[inline]
    pub(super) fn marks_brackets(self) -> [u64; 2] {
        let braces = Self(self.0 | (ONES * 0x20));
        [braces.marks([b'{']), braces.marks([b'}'])]
    }

    /// Marks each byte up to which there is an odd number of quotes.
    #[inline]
    pub(super) fn marks_quoted(self) -> u64 {
        (self.marks([b'"']) >> 7).wrapping_mul(ONES) << 7 & ALL_MARKED
    }

    /// The number of marks. Not every processor counts bits itself.
    #[inline]
    pub(super) fn count(marks: u64) -> usize {
        ((marks >> 7).wrapping_mul(ONES) >> 56) as usize
    }

    /// The position of the first mark.
    #[inline]
    pub(super) fn first(marks: u64) -> usize {
        marks.trailing_zeros() as usize / 8
    }
}
