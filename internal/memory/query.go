package memory

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"deskhand/internal/desktop"
)

const (
	maxQueryWords = 32
	maxQueryRunes = 1000

	excerptRunes = 240
	maxPassages  = 3
)

// A query is the folded words that an entry must all hold.
type query [][]byte

// A wordSet has one bit for each word of a query.
type wordSet uint64

func parseQuery(text string) (query, error) {
	if n := utf8.RuneCountInString(text); n > maxQueryRunes {
		return nil, desktop.InvalidArguments.Errorf("the query has %d characters and the limit is %d. Give a few words", n, maxQueryRunes)
	}
	var q query
	fields := bytes.Fields(fold(nil, clean(norm.NFC.String(text))))
	for _, field := range fields {
		if word := trimPunctuation(field); len(word) > 0 {
			q = append(q, word)
		}
	}
	if len(q) == 0 {
		q = fields // Nothing but punctuation, such as "->", is looked for as it is.
	}
	switch {
	case len(q) == 0:
		return nil, desktop.InvalidArguments.Errorf(`the query is empty. Give one or more words that were on screen, such as "invoice march"`)
	case len(q) > maxQueryWords:
		return nil, desktop.InvalidArguments.Errorf("the query has %d words and the limit is %d. Give the rarest few", len(q), maxQueryWords)
	}
	return q, nil
}

// trimPunctuation strips the ends of a word, but leaves names like C++ and F#.
func trimPunctuation(field []byte) []byte {
	punctuation := func(r rune) bool { return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) }
	field = bytes.TrimLeftFunc(field, punctuation)
	word := bytes.TrimRightFunc(field, punctuation)
	if len(word) == 1 && unicode.IsLetter(rune(word[0])) {
		for _, suffix := range []string{"++", "#"} {
			if bytes.HasPrefix(field[1:], []byte(suffix)) {
				return field[:1+len(suffix)]
			}
		}
	}
	return word
}

func (q query) all() wordSet { return 1<<len(q) - 1 }

// wordsIn returns the words that folded holds.
func (q query) wordsIn(folded []byte) wordSet {
	var found wordSet
	for i, word := range q {
		if bytes.Contains(folded, word) {
			found |= 1 << i
		}
	}
	return found
}

// A match is the place of one word in a text, in runes.
type match struct{ from, to, word int }

// matches finds every word in text, in order of position.
func (q query) matches(text []rune) []match {
	if len(q) == 0 {
		return nil
	}
	folded := make([]byte, 0, len(text))
	starts := make([]int, len(text)+1) // where each rune begins in folded
	for i, r := range text {
		folded = fold(folded, string(r))
		starts[i+1] = len(folded)
	}
	// runeAt skips runes that fold to nothing, so an accent stays with its letter.
	runeAt := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		return i - 1
	}
	var found []match
	for w, word := range q {
		for at := 0; ; at += len(word) {
			i := bytes.Index(folded[at:], word)
			if i < 0 {
				break
			}
			at += i
			end := at + len(word)
			found = append(found, match{runeAt(at), max(runeAt(end), runeAt(end-1)+1), w})
		}
	}
	slices.SortFunc(found, func(a, b match) int { return a.from - b.from })
	return found
}

func (q query) highlight(text string) []Segment {
	runes := []rune(text)
	segments := []Segment{}
	at := 0
	for _, m := range q.matches(runes) {
		if m.from > at {
			segments = append(segments, Segment{Text: string(runes[at:m.from])})
			at = m.from
		}
		if m.to <= at {
			continue
		}
		if last := len(segments) - 1; last < 0 || !segments[last].Match {
			segments = append(segments, Segment{Match: true})
		}
		segments[len(segments)-1].Text += string(runes[at:m.to])
		at = m.to
	}
	if at < len(runes) {
		segments = append(segments, Segment{Text: string(runes[at:])})
	}
	return segments
}

// Highlight splits text into the stretches that match the words of a search and
// those that do not.
func Highlight(text, words string) []Segment {
	q, _ := parseQuery(words) // A bad query matches nothing.
	return q.highlight(text)
}

// excerpt returns one line of the passages of text around the first place of
// each word, or its start if it holds none.
func (q query) excerpt(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	var anchors []match
	var seen wordSet
	for _, m := range q.matches(runes) {
		if seen&(1<<m.word) == 0 && len(anchors) < maxPassages {
			seen |= 1 << m.word
			anchors = append(anchors, m)
		}
	}
	if len(anchors) == 0 {
		anchors = []match{{to: min(excerptRunes/2, len(runes))}}
	}
	var out strings.Builder
	margin := excerptRunes / len(anchors) / 2
	at := 0
	for _, m := range anchors {
		from := max(wordEdge(runes, m.from-margin, m.from), at)
		if from > at {
			out.WriteString("…")
		}
		at = max(wordEdge(runes, m.to+margin, m.to), from)
		out.WriteString(string(runes[from:at]))
	}
	if at < len(runes) {
		out.WriteString("…")
	}
	return out.String()
}

// wordEdge moves a cut at i a little towards limit, so that it splits no word.
func wordEdge(text []rune, i, limit int) int {
	const reach = 15
	if i <= 0 || i >= len(text) {
		return min(max(i, 0), len(text))
	}
	step := 1
	if limit < i {
		step = -1
	}
	for j, n := i, 0; j != limit && n < reach; j, n = j+step, n+1 {
		if text[j] == ' ' {
			return j + max(step, 0)
		}
	}
	return i
}
