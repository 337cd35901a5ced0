//! Eight floats at a time. A default build can't assume AVX2, so it is chosen at run time.

pub trait Lanes: Copy {
    fn splat(value: f32) -> Self;
    fn load(values: &[f32; 8]) -> Self;
    /// Sixteen bf16 values: those in the low halves, and those in the high halves.
    fn load_pairs(pairs: &[u32; 8]) -> [Self; 2];
    /// `self + a * b`
    fn add_product(self, a: Self, b: Self) -> Self;
    fn to_array(self) -> [f32; 8];
}

/// Work to be compiled once for each kind of lanes. `run` must be `#[inline(always)]`.
pub trait Kernel {
    fn run<L: Lanes>(self);
}

pub fn dispatch(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        // SAFETY: the processor has both features.
        return unsafe { avx2::run(kernel) };
    }
    kernel.run::<[f32; 8]>();
}

/// Asks for the memory at an address to be brought into the cache. The address needn't be valid.
#[inline(always)]
pub(super) fn prefetch(_address: *const u8) {
    // SAFETY: a prefetch reads nothing and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast())
    };
}

impl Lanes for [f32; 8] {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        [value; 8]
    }

    #[inline(always)]
    fn load(values: &[f32; 8]) -> Self {
        *values
    }

    #[inline(always)]
    fn load_pairs(pairs: &[u32; 8]) -> [Self; 2] {
        [pairs.map(|pair| f32::from_bits(pair << 16)), pairs.map(|pair| f32::from_bits(pair & 0xffff_0000))]
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        // Without the instruction, a fused multiply-add is a slow library call.
        std::array::from_fn(|i| {
            if cfg!(target_arch = "aarch64") { a[i].mul_add(b[i], self[i]) } else { a[i] * b[i] + self[i] }
        })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        self
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    //! SAFETY: `Wide` is private, and only `run` names it, so its methods run only with AVX2 and FMA.
    //! The transmutes are between plain 32-byte values.

    use super::{Kernel, Lanes};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[derive(Clone, Copy)]
    struct Wide(__m256);

    #[target_feature(enable = "avx2,fma")]
    pub(super) fn run(kernel: impl Kernel) {
        kernel.run::<Wide>();
    }

    impl Lanes for Wide {
        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(unsafe { _mm256_set1_ps(value) })
        }

        #[inline(always)]
        fn load(values: &[f32; 8]) -> Self {
            Self(unsafe { transmute::<[f32; 8], __m256>(*values) })
        }

        #[inline(always)]
        fn load_pairs(pairs: &[u32; 8]) -> [Self; 2] {
            unsafe {
                let pairs = transmute::<[u32; 8], __m256i>(*pairs);
                let high = _mm256_and_si256(pairs, _mm256_set1_epi32(-0x1_0000));
                [Self(_mm256_castsi256_ps(_mm256_slli_epi32::<16>(pairs))), Self(_mm256_castsi256_ps(high))]
            }
        }

        #[inline(always)]
        fn add_product(self, a: Self, b: Self) -> Self {
            Self(unsafe { _mm256_fmadd_ps(a.0, b.0, self.0) })
        }

        #[inline(always)]
        fn to_array(self) -> [f32; 8] {
            unsafe { transmute::<__m256, [f32; 8]>(self.0) }
        }
    }
}
