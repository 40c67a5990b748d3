//! The hash of a state: fxhash, with its fields packed into words first and its bits folded after.

use std::hash::{Hash, Hasher};

/// The hash of `item`, with every bit depending on all of it.
#[inline(always)]
pub(crate) fn hash<T: Hash + ?Sized>(item: &T) -> u64 {
    let mut packer = Packer { word: 0, free: 64 };
    item.hash(&mut packer);
    fold(packer.finish())
}

/// fxhash is one multiplication, so its low bits ignore a key's high bits. Folding a full product
/// brings them down.
#[inline(always)]
fn fold(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// Mixes once for each 64 bits, not for each field. For a state of fixed size, the compiler works
/// out `free`.
struct Packer {
    word: u64,
    /// How many of the word's high bits no field has used since it was last mixed.
    free: u32,
}

impl Packer {
    #[inline(always)]
    fn pack(&mut self, field: u64, bits: u32) {
        if self.free < bits {
            // Folding maps 0 and -1 to themselves, and real states are full of both.
            (self.word, self.free) = (fold(self.word ^ 0x243f_6a88_85a3_08d3), 64);
        }
        self.word ^= field << (64 - self.free);
        self.free -= bits;
    }
}

impl Hasher for Packer {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        // The last piece overlaps the one before, which spares a loop over single bytes.
        if let Some(&last) = bytes.last_chunk() {
            for &word in bytes[..bytes.len() - 1].as_chunks().0 {
                self.write_u64(u64::from_le_bytes(word));
            }
            self.write_u64(u64::from_le_bytes(last));
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            self.write_u32(u32::from_le_bytes(first));
            if bytes.len() > 4 {
                self.write_u32(u32::from_le_bytes(last));
            }
        } else {
            bytes.iter().for_each(|&byte| self.write_u8(byte));
        }
    }

    #[inline(always)]
    fn write_u8(&mut self, field: u8) {
        self.pack(field.into(), 8);
    }

    #[inline(always)]
    fn write_u16(&mut self, field: u16) {
        self.pack(field.into(), 16);
    }

    #[inline(always)]
    fn write_u32(&mut self, field: u32) {
        self.pack(field.into(), 32);
    }

    #[inline(always)]
    fn write_u64(&mut self, field: u64) {
        self.pack(field, 64);
    }

    #[inline(always)]
    fn write_usize(&mut self, field: usize) {
        self.pack(field as u64, 64);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        fxhash::hash64(&self.word)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Checks that no two hashes are equal, and that the top ten bits are about evenly spread.
    fn assert_spread<T: Hash>(items: impl Iterator<Item = T>) {
        let hashes: Vec<u64> = items.map(|item| hash(&item)).collect();
        assert_eq!(hashes.iter().collect::<HashSet<_>>().len(), hashes.len());
        let mut counts = [0; 1024];
        hashes.iter().for_each(|h| counts[(h >> 54) as usize] += 1);
        assert!(counts.iter().all(|&count| count < 3 * hashes.len() / 1024));
    }

    #[test]
    fn sparse_sets_of_several_words_do_not_collide() {
        let pairs = (0..256).flat_map(|a| (0..a).map(move |b| [a, b]));
        assert_spread(pairs.map(|bits| {
            let mut set = [0u64; 4];
            bits.iter().for_each(|bit| set[bit / 64] |= 1 << (bit % 64));
            set
        }));
    }

    #[test]
    fn words_of_all_zeros_or_all_ones_do_not_collide() {
        let signs = |set: i64| -> [i64; 15] { std::array::from_fn(|bit| -(set >> bit & 1)) };
        assert_spread((0..1 << 15).map(signs));
    }

    #[test]
    fn small_fields_do_not_collide() {
        let cells = || (-90..90i32).flat_map(|x| (-90..90i32).map(move |y| (x, y)));
        assert_spread(cells());
        assert_spread(cells().map(|(x, y)| (x as i64, y as i64)));
        assert_spread(cells().map(|(x, y)| (x as u8, 7u32, y as u16, 1u64)));
        assert_spread(cells().map(|(x, y)| [x as u8, 0, 0, 0, 0, 0, 0, 0, 0, 0, y as u8]));
    }
}
