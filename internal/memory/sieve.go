package memory

import (
	"bytes"
	"slices"
	"unicode"
)

// A sieve is a Bloom filter of the shingles of one block. The index cannot tell
// "latitudes" from "latitude" beside "magnitudes"; the sieve mostly can, at a
// small part of the cost of unpacking the block.
type sieve []byte

// A shingle is the hash of two characters next to an ideograph, or of four or seven
// letters or digits in a row.
type shingle uint64

const (
	sieveBits   = 5 // for each shingle, which lets one absent shingle in eleven pass
	sieveProbes = 3
)

// eachShingle depends on nothing beyond the characters of each shingle, so those of
// a substring are among those of its text.
func eachShingle(folded []byte, f func(shingle)) {
	for field := range bytes.FieldsSeq(folded) {
		word, row := bytes.Runes(field), 0
		for i, r := range word {
			if row++; ideographic(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				row = 0
			}
			if i > 0 && (ideographic(r) || ideographic(word[i-1])) {
				f(shingleOf(word[i-1 : i+1]))
			}
			for _, length := range [...]int{4, 7} {
				if row >= length {
					f(shingleOf(word[i+1-length : i+1]))
				}
			}
		}
	}
}

func shingleOf(runes []rune) shingle {
	var h shingle
	for _, r := range runes {
		h = (h ^ shingle(r)) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	return h
}

func newSieve(shingles []shingle) sieve {
	slices.Sort(shingles)
	shingles = slices.Compact(shingles)
	s := make(sieve, len(shingles)*sieveBits/8+1)
	for _, h := range shingles {
		for probe := range shingle(sieveProbes) {
			at, bit := s.place(h, probe)
			s[at] |= bit
		}
	}
	return s
}

func (s sieve) place(h, probe shingle) (at shingle, bit byte) {
	n := (h>>32 + probe*(h&0xffffffff)) % shingle(8*len(s))
	return n / 8, 1 << (n % 8)
}

// passes reports whether the block may hold all of these shingles.
func (s sieve) passes(shingles []shingle) bool {
	if len(s) == 0 {
		return true
	}
	for _, h := range shingles {
		for probe := range shingle(sieveProbes) {
			if at, bit := s.place(h, probe); s[at]&bit == 0 {
				return false
			}
		}
	}
	return true
}
