//! Looks at eight bytes at once. A mark is a byte's high bit; only the first one is sure to be right.

const ONES: u64 = u64::from_le_bytes([0x01; 8]);
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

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

    /// Marks the bytes below `limit`, which is at most 128.
    #[inline]
    pub(super) fn marks_below(self, limit: u8) -> u64 {
        self.0.wrapping_sub(ONES * u64::from(limit)) & !self.0 & HIGH_BITS
    }

    /// The position of the first mark.
    #[inline]
    pub(super) fn first(marks: u64) -> usize {
        marks.trailing_zeros() as usize / 8
    }
}
