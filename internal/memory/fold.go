package memory

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold appends the form of text in which searches compare: lower case, without
// accents, and with wide and ligature forms spelled plainly. The index is built
// from it, so a change here needs a new format version.
func fold[T string | []byte](dst []byte, text T) []byte {
	const firstHanByte, lastHanByte = 0xe4, 0xe9
	for len(text) > 0 {
		var size int
		switch c := text[0]; {
		case c < utf8.RuneSelf:
			dst, size = lowerASCII(dst, text)
		case firstHanByte <= c && c <= lastHanByte && len(text) >= 3:
			dst, size = append(dst, c, text[1], text[2]), 3
		default:
			var r rune
			r, size = utf8.DecodeRuneInString(string(text[:min(len(text), utf8.UTFMax)]))
			dst = foldRune(dst, r)
		}
		text = text[size:]
	}
	return dst
}

// lowerASCII appends the ASCII at the start of text in lower case, and returns its
// length. A search spends much of its time here, so it takes eight bytes at once.
func lowerASCII[T string | []byte](dst []byte, text T) ([]byte, int) {
	const each, high = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(text); n += 8 {
		eight := binary.LittleEndian.Uint64([]byte(text[n : n+8]))
		if eight&high != 0 {
			break
		}
		capitals := (eight + (0x80-'A')*each) &^ (eight + (0x7f-'Z')*each) & high
		dst = binary.LittleEndian.AppendUint64(dst, eight|capitals>>2)
	}
	for ; n < len(text) && text[n] < utf8.RuneSelf; n++ {
		c := text[n]
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst, n
}

func foldRune(dst []byte, r rune) []byte {
	const voiced, semiVoiced = 0x3099, 0x309a
	switch {
	case r == voiced || r == semiVoiced:
		return voice(dst, r)
	case '！' <= r && r <= '～':
		return append(dst, byte(unicode.ToLower(r-'！'+'!'))) //nolint:gosec // It is ASCII.
	case ideographic(r):
		return utf8.AppendRune(dst, r)
	case ignorable(r):
		return dst
	}
	var buf [utf8.UTFMax]byte
	if parts := norm.NFKD.Properties(utf8.AppendRune(buf[:0], r)).Decomposition(); parts != nil {
		for _, part := range string(parts) {
			dst = foldRune(dst, part)
		}
		return dst
	}
	r = unicode.ToLower(unicode.ToUpper(r))
	if plain := plainSpelling(r); plain != "" {
		return append(dst, plain...)
	}
	return utf8.AppendRune(dst, r)
}

// voice joins a voicing mark to the kana before it. Unlike an accent it makes a
// different letter.
func voice(dst []byte, mark rune) []byte {
	kana, size := utf8.DecodeLastRune(dst)
	if joined := norm.NFC.String(string([]rune{kana, mark})); len(joined) == size {
		copy(dst[len(dst)-size:], joined)
	}
	return dst
}

// ideographic reports whether r is Han, kana or Hangul, where one or two
// characters make a word.
func ideographic(r rune) bool {
	return 0x3400 <= r && r <= 0x9fff || 0x3041 <= r && r <= 0x30fe || 0xac00 <= r && r <= 0xd7a3 ||
		0x20000 <= r && r <= 0x2ebef
}

// ignorable reports whether r is an accent, a vowel point or invisible.
func ignorable(r rune) bool {
	return 0x300 <= r && r <= 0x36f || 0x5b0 <= r && r <= 0x5bd || 0x64b <= r && r <= 0x652 ||
		r == 0xad || 0x200b <= r && r <= 0x200f || r == 0x2060 || 0xfe00 <= r && r <= 0xfe0f || r == 0xfeff
}

// plainSpelling covers the letters and quotes that Unicode does not decompose.
func plainSpelling(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'ħ':
		return "h"
	case '‘', '’':
		return "'"
	case '“', '”':
		return `"`
	case '‐':
		return "-"
	default:
		return ""
	}
}
