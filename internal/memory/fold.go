package memory

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold appends the form of text in which searches compare: lower case, without
// accents, and with wide and ligature forms spelled plainly. The index is built
// from it, so a change here needs a new format version.
func fold(dst []byte, text string) []byte {
	for len(text) > 0 {
		// Most text needs no more than its capitals lowered, so it is copied in runs.
		n := plainPrefix(text)
		dst = append(dst, text[:n]...)
		for i, c := range dst[len(dst)-n:] {
			if c-'A' <= 'Z'-'A' {
				dst[len(dst)-n+i] = c + 'a' - 'A'
			}
		}
		r, size := utf8.DecodeRuneInString(text[n:])
		if size > 0 {
			dst = foldRune(dst, r)
		}
		text = text[n+size:]
	}
	return dst
}

// plainPrefix returns the length of the ASCII and common Han at the start of text.
func plainPrefix(text string) int {
	const firstHanByte, lastHanByte = 0xe4, 0xe9
	n := 0
	for n < len(text) {
		switch c := text[n]; {
		case c < utf8.RuneSelf:
			n++
		case firstHanByte <= c && c <= lastHanByte && n+3 <= len(text):
			n += 3
		default:
			return n
		}
	}
	return n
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
