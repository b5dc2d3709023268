package memory

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A gram is a token of the full-text index. It stands for one character, two
// characters, three characters and the classes of the next two, or an app. Most
// are hashes, which keeps the vocabulary small and holds no readable text. A match
// therefore only makes a block a candidate, which search then reads.
type gram uint32

const (
	pairGram gram = (iota + 1) << 22
	stemGram
	appGram

	fourthClasses = 12
	fifthClasses  = 5

	// maxQueryGrams bounds the index seeks of one search.
	maxQueryGrams = 32
)

func hashRunes(runes []rune) gram {
	var h uint32
	for _, r := range runes {
		h = (h ^ h>>15 ^ uint32(r)) * 0x9e3779b1 //nolint:gosec // Runes are not negative.
	}
	return gram(h >> 16)
}

func single(r rune) gram      { return gram(r) } //nolint:gosec // Runes are not negative.
func pair(two []rune) gram    { return pairGram | hashRunes(two[:2]) }
func ofApp(id int64) gram     { return appGram + gram(id) } //nolint:gosec // A clash only adds a candidate.
func (g gram) String() string { return strconv.FormatUint(uint64(g), 36) }

// stem returns the gram for the start of word, counting its end as class 0.
func stem(word []rune) gram {
	class := func(i int, classes gram) gram {
		if i >= len(word) || !unicode.IsLetter(word[i]) && !unicode.IsDigit(word[i]) {
			return 0
		}
		return single(word[i]) % classes
	}
	return stemGram + (hashRunes(word[:3])*fourthClasses+class(3, fourthClasses))*fifthClasses + class(4, fifthClasses)
}

// stems returns every gram that a longer word which starts with word may have.
func stems(word []rune) []gram {
	count := 1
	switch len(word) {
	case 3:
		count = fourthClasses * fifthClasses
	case 4:
		count = fifthClasses
	}
	grams := []gram{stem(word)}
	for len(grams) < count {
		grams = append(grams, grams[len(grams)-1]+1)
	}
	return grams
}

// hasStem reports whether word begins with three characters of an alphabet.
// Pairs of those are too common to tell blocks apart.
func hasStem(word []rune) bool {
	return len(word) >= 3 && !slices.ContainsFunc(word[:3], ideographic) && !strings.ContainsRune(",.;:)", word[2])
}

// A gramSet collects the grams of one block.
type gramSet map[gram]struct{}

func (s gramSet) addText(folded []byte) {
	for field := range bytes.FieldsSeq(folded) {
		for word := bytes.Runes(field); len(word) > 0; word = word[1:] {
			s[single(word[0])] = struct{}{}
			if len(word) > 1 {
				s[pair(word)] = struct{}{}
			}
			if hasStem(word) {
				s[stem(word)] = struct{}{}
			}
		}
	}
}

// document returns the set as the text that FTS5 indexes.
func (s gramSet) document() string {
	var doc []byte
	for g := range s {
		doc = append(strconv.AppendUint(doc, uint64(g), 36), ' ')
	}
	return string(doc)
}

// anyOf returns the FTS5 expression that matches any of grams.
func anyOf(grams []gram) string {
	terms := make([]string, len(grams))
	for i, g := range grams {
		terms[i] = g.String()
	}
	return "(" + strings.Join(terms, " OR ") + ")"
}

// wordTerms returns FTS5 expressions that all match any text that holds word.
func wordTerms(word []rune) []string {
	var terms []string
	covered := 0
	for i, r := range word {
		rest := word[i:]
		switch {
		case hasStem(rest) && (len(rest) > 3 || covered == 0):
			terms, covered = append(terms, anyOf(stems(rest))), i+min(len(rest), 4)
		case i+1 < covered || i+1 == covered && len(rest) == 1:
		case len(rest) > 1:
			terms = append(terms, pair(rest).String(), single(r).String())
		default:
			terms = append(terms, single(r).String())
		}
	}
	return terms
}

// matchExpression returns the FTS5 query for blocks that may hold every word.
// No character of the words reaches it.
func matchExpression(words [][]byte) string {
	var all []string
	share := max(maxQueryGrams/len(words), 1)
	for _, word := range words {
		terms := wordTerms(bytes.Runes(word))
		n := min(len(terms), share)
		for i := range n {
			all = append(all, terms[i*len(terms)/n])
		}
	}
	return strings.Join(all, " AND ")
}
