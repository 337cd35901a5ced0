//! Sums of products of bytes, for sixteen outputs at a time, in each processor's own instructions.
//!
//! Inputs are from 0 to 127. So they are the same signed or unsigned, as the instructions variously want them, and two
//! products fit the 16 bits in which AVX2 adds them. Every processor gets the same sums.

/// The outputs whose weights are packed together, which fill two vector registers.
pub(super) const PANEL: usize = 16;

/// Four inputs in a row.
pub(super) type Inputs = [u8; 4];
pub(super) const LARGEST_INPUT: f32 = 127.0;

/// For each of sixteen outputs, its weights for four inputs.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Weights(pub [[i8; 4]; 16]);

/// A float for each of sixteen outputs.
pub(super) type Floats = [f32; 16];

/// What turns a block's sums back into floats: `scale * scales * sums + least * totals`.
#[derive(Clone, Copy)]
pub(super) struct Scaling<'a> {
    pub scale: f32,
    pub scales: &'a Floats,
    pub least: f32,
    pub totals: &'a Floats,
}

/// Sixteen running sums.
pub(super) trait Sums: Copy {
    /// The rows whose sums fit the registers together.
    const ROWS: usize;

    fn zero() -> Self;
    fn add_products(self, inputs: Inputs, weights: &Weights) -> Self;
    fn add_to(self, outputs: &mut Floats, scaling: Scaling);
}

/// Work to be compiled once for each kind of sums. `run` must be `#[inline(always)]`.
pub(super) trait ByteKernel {
    fn run<S: Sums>(self);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Instructions {
    Avx512Vnni,
    Avx2,
    Neon,
    Portable,
}

impl Instructions {
    /// The fastest come first.
    const ALL: [Self; 4] = [Self::Avx512Vnni, Self::Avx2, Self::Neon, Self::Portable];

    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|instructions| instructions.is_available())
    }

    pub fn fastest() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    fn is_available(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni => is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => std::arch::is_aarch64_feature_detected!("dotprod"),
            other => other == Self::Portable,
        }
    }

    pub fn run(self, kernel: impl ByteKernel) {
        // SAFETY: each arm runs only where the processor has its instructions.
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni if self.is_available() => unsafe { x86::run_vnni(kernel) },
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if self.is_available() => unsafe { x86::run_avx2(kernel) },
            #[cfg(target_arch = "aarch64")]
            Self::Neon if self.is_available() => unsafe { arm::run(kernel) },
            _ => kernel.run::<[i32; 16]>(),
        }
    }
}

impl Sums for [i32; 16] {
    const ROWS: usize = 2;

    #[inline(always)]
    fn zero() -> Self {
        [0; 16]
    }

    #[inline(always)]
    fn add_products(mut self, inputs: Inputs, weights: &Weights) -> Self {
        for (sum, weights) in self.iter_mut().zip(&weights.0) {
            for (input, weight) in inputs.iter().zip(weights) {
                *sum += i32::from(*input) * i32::from(*weight);
            }
        }
        self
    }

    #[inline(always)]
    fn add_to(self, outputs: &mut Floats, Scaling { scale, scales, least, totals }: Scaling) {
        for index in 0..16 {
            let spread = self[index] as f32 * scales[index];
            outputs[index] = least.mul_add(totals[index], scale.mul_add(spread, outputs[index]));
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    //! SAFETY: each type is private and named only by its `run`, so its methods run only with that one's features.
    //! The transmutes are between plain 64-byte values.

    use super::{ByteKernel, Floats, Inputs, Scaling, Sums, Weights};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[derive(Clone, Copy)]
    struct Avx2([__m256i; 2]);

    #[derive(Clone, Copy)]
    struct Vnni(__m512i);

    #[target_feature(enable = "avx2,fma")]
    pub(super) fn run_avx2(kernel: impl ByteKernel) {
        kernel.run::<Avx2>();
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    pub(super) fn run_vnni(kernel: impl ByteKernel) {
        kernel.run::<Vnni>();
    }

    impl Sums for Avx2 {
        const ROWS: usize = 4;

        #[inline(always)]
        fn zero() -> Self {
            Self([unsafe { _mm256_setzero_si256() }; 2])
        }

        #[inline(always)]
        fn add_products(self, inputs: Inputs, weights: &Weights) -> Self {
            unsafe {
                let (inputs, ones) = (_mm256_set1_epi32(i32::from_ne_bytes(inputs)), _mm256_set1_epi16(1));
                let [low, high] = transmute::<Weights, [__m256i; 2]>(*weights);
                Self([
                    _mm256_add_epi32(self.0[0], _mm256_madd_epi16(_mm256_maddubs_epi16(inputs, low), ones)),
                    _mm256_add_epi32(self.0[1], _mm256_madd_epi16(_mm256_maddubs_epi16(inputs, high), ones)),
                ])
            }
        }

        #[inline(always)]
        fn add_to(self, outputs: &mut Floats, scaling: Scaling) {
            unsafe {
                let load = |floats: &Floats| transmute::<Floats, [__m256; 2]>(*floats);
                let (scales, totals, mut own) = (load(scaling.scales), load(scaling.totals), load(outputs));
                for half in 0..2 {
                    let spread = _mm256_mul_ps(_mm256_cvtepi32_ps(self.0[half]), scales[half]);
                    let sum = _mm256_fmadd_ps(_mm256_set1_ps(scaling.scale), spread, own[half]);
                    own[half] = _mm256_fmadd_ps(_mm256_set1_ps(scaling.least), totals[half], sum);
                }
                *outputs = transmute::<[__m256; 2], Floats>(own);
            }
        }
    }

    impl Sums for Vnni {
        const ROWS: usize = 12;

        #[inline(always)]
        fn zero() -> Self {
            Self(unsafe { _mm512_setzero_si512() })
        }

        #[inline(always)]
        fn add_products(self, inputs: Inputs, weights: &Weights) -> Self {
            unsafe {
                let inputs = _mm512_set1_epi32(i32::from_ne_bytes(inputs));
                Self(_mm512_dpbusd_epi32(self.0, inputs, transmute::<Weights, __m512i>(*weights)))
            }
        }

        #[inline(always)]
        fn add_to(self, outputs: &mut Floats, scaling: Scaling) {
            unsafe {
                let spread = _mm512_mul_ps(_mm512_cvtepi32_ps(self.0), _mm512_loadu_ps(scaling.scales.as_ptr()));
                let sum = _mm512_fmadd_ps(_mm512_set1_ps(scaling.scale), spread, _mm512_loadu_ps(outputs.as_ptr()));
                let sum = _mm512_fmadd_ps(_mm512_set1_ps(scaling.least), _mm512_loadu_ps(scaling.totals.as_ptr()), sum);
                _mm512_storeu_ps(outputs.as_mut_ptr(), sum);
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    //! SAFETY: `Neon` is private, and only `run` names it, so its methods run only with the dot product.
    //! The transmutes are between plain 64-byte values.

    use super::{ByteKernel, Floats, Inputs, Scaling, Sums, Weights};
    use std::arch::aarch64::*;
    use std::mem::transmute;

    #[derive(Clone, Copy)]
    struct Neon([int32x4_t; 4]);

    #[target_feature(enable = "dotprod")]
    pub(super) fn run(kernel: impl ByteKernel) {
        kernel.run::<Neon>();
    }

    /// In assembly, since stable Rust has no function for this instruction.
    #[target_feature(enable = "dotprod")]
    #[inline]
    fn dot(mut sums: int32x4_t, inputs: int32x4_t, weights: int8x16_t) -> int32x4_t {
        unsafe {
            std::arch::asm!(
                "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                inout(vreg) sums,
                in(vreg) inputs,
                in(vreg) weights,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums
    }

    impl Sums for Neon {
        const ROWS: usize = 4;

        #[inline(always)]
        fn zero() -> Self {
            Self([unsafe { vdupq_n_s32(0) }; 4])
        }

        #[inline(always)]
        fn add_products(mut self, inputs: Inputs, weights: &Weights) -> Self {
            unsafe {
                let inputs = vdupq_n_s32(i32::from_ne_bytes(inputs));
                for (sums, weights) in self.0.iter_mut().zip(transmute::<Weights, [int8x16_t; 4]>(*weights)) {
                    *sums = dot(*sums, inputs, weights);
                }
            }
            self
        }

        #[inline(always)]
        fn add_to(self, outputs: &mut Floats, scaling: Scaling) {
            unsafe { transmute::<[int32x4_t; 4], [i32; 16]>(self.0) }.add_to(outputs, scaling);
        }
    }
}
