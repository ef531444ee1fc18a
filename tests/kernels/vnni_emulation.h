/* SIMDe's emulation of the AVX-512 that the VNNI kernel uses, for processors without it. */
#pragma once

#include <immintrin.h>
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/extract.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setzero.h>

#define TARGET_VNNI

#undef _mm512_extracti64x4_epi64
#define _mm512_add_epi32 simde_mm512_add_epi32
#define _mm512_castsi512_si256 simde_mm512_castsi512_si256
#define _mm512_dpbusd_epi32 simde_mm512_dpbusd_epi32
#define _mm512_extracti64x4_epi64 simde_mm512_extracti64x4_epi64
#define _mm512_loadu_si512 simde_mm512_loadu_si512
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_set1_epi16 simde_mm512_set1_epi16
#define _mm512_set1_epi32 simde_mm512_set1_epi32
#define _mm512_setzero_si512 simde_mm512_setzero_si512
