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

    /// Marks brackets and braces, which differ in one bit.
    #[inline]
    pub(super) fn marks_brackets(self) -> u64 {
        Self(self.0 | (ONES * 0x20)).marks([b'{', b'}'])
    }

    /// Marks each byte up to which there is an odd number of quotes.
    #[inline]
    pub(super) fn marks_quoted(self) -> u64 {
        (self.marks([b'"']) >> 7).wrapping_mul(ONES) << 7 & ALL_MARKED
    }

    /// The position of the first mark.
    #[inline]
    pub(super) fn first(marks: u64) -> usize {
        marks.trailing_zeros() as usize / 8
    }
}
