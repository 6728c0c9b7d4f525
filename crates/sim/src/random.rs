//! Portable randomness, with one stream per entity so that changing one leaves the others alone.

use crate::hash::{Function, Hashes, murmur2};
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

#[derive(Clone, Debug)]
pub(crate) struct Random(Pcg32);

impl Random {
    #[cfg(test)]
    pub fn new(seed: u64, kind: &str, name: &str) -> Self {
        Self::of(seed, kind, name, &Hashes::default())
    }

    pub fn of(seed: u64, kind: &str, name: &str, hashes: &Hashes) -> Self {
        let stream = u64::from(murmur2(kind.as_bytes())) << 32 | u64::from(hashes.of(Function::Murmur2, name));
        // Streams that start from one state are correlated, so the state depends on the stream too.
        Self(Pcg32::new((seed ^ stream).wrapping_mul(0x9e37_79b9_7f4a_7c15), stream))
    }

    /// A stream that depends on nothing but the seed and these numbers.
    #[inline]
    pub fn at(seed: u64, place: &[u64]) -> Self {
        let stir = |state: u64, number: &u64| Pcg32::seed_from_u64(state ^ number).next_u64();
        Self(Pcg32::seed_from_u64(place.iter().fold(stir(seed, &0), stir)))
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// Between 0 and 1, and never either.
    fn fraction(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// With a mean of 1.
    pub fn exponential(&mut self) -> f64 {
        -libm::log(self.fraction())
    }

    /// With a mean of 0 and a standard deviation of 1, by the Box–Muller transform.
    pub fn normal(&mut self) -> f64 {
        libm::sqrt(2.0 * self.exponential()) * libm::cos(std::f64::consts::TAU * self.fraction())
    }

    pub fn uuid(&mut self) -> String {
        let [a, b, c, d, e] = [32, 16, 12, 14, 48].map(|bits| self.below(1 << bits));
        format!("{a:08x}-{b:04x}-4{c:03x}-{:04x}-{e:012x}", d | 0x8000)
    }
}
