// Package memorytest makes up days of screens, for measuring memory.
package memorytest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"deskhand/internal/memory"
)

// A Corpus makes up varied English and Chinese. Words follow Zipf's law but come
// in random order, so it packs and indexes worse than real prose.
type Corpus struct {
	rng              *rand.Rand
	english, chinese []string // commonest first
	pick             *rand.Zipf
}

const vocabulary = 60_000

// Book returns Newton's Opticks, which comes with the Go distribution.
func Book(tb testing.TB) string {
	tb.Helper()
	root, err := exec.CommandContext(tb.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		tb.Fatal(err)
	}
	book, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", "testdata", "Isaac.Newton-Opticks.txt"))
	if err != nil {
		tb.Fatal(err)
	}
	return string(book)
}

// NewCorpus takes its common English words from [Book], and makes rare ones from
// the halves of those.
func NewCorpus(tb testing.TB) *Corpus {
	tb.Helper()
	c := &Corpus{rng: rand.New(rand.NewPCG(1, 2))}
	c.pick = rand.NewZipf(c.rng, 1.08, 2, vocabulary-1)
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(Book(tb)), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		if counts[word]++; counts[word] == 1 {
			c.english = append(c.english, word)
		}
	}
	slices.SortStableFunc(c.english, func(a, b string) int { return counts[b] - counts[a] })
	for known := len(c.english); len(c.english) < vocabulary; {
		a, b := c.english[c.rng.IntN(known)], c.english[c.rng.IntN(known)]
		c.english = append(c.english, a[:len(a)/2+1]+b[len(b)/2:])
	}
	characters := rand.NewZipf(c.rng, 1.1, 30, 4999)
	for i := range vocabulary {
		var word []rune
		for range []int{2, 2, 1, 2, 3, 2, 4, 2}[i%8] {
			word = append(word, 0x4e00+rune(characters.Uint64())*4)
		}
		c.chinese = append(c.chinese, string(word))
	}
	return c
}

// Words returns n words of one language.
func (c *Corpus) Words(chinese bool, n int) string {
	var line strings.Builder
	for i := range n {
		switch rank := c.pick.Uint64(); {
		case c.rng.IntN(60) == 0:
			fmt.Fprint(&line, c.rng.IntN(100_000), " ")
		case chinese && i%7 == 6:
			line.WriteString(c.chinese[rank] + "，")
		case chinese:
			line.WriteString(c.chinese[rank])
		case i%9 == 8:
			line.WriteString(c.english[rank] + ", ")
		default:
			line.WriteString(c.english[rank] + " ")
		}
	}
	return strings.TrimSpace(line.String())
}

// A paper is a document that the made-up person has open.
type paper struct {
	memory.Place
	chinese bool
	menus   string
	lines   []string
	top     int
}

// screenLines of about twelve words make a screen of 2.5 KB.
const screenLines = 30

func (c *Corpus) open(menus []string) *paper {
	app := c.rng.IntN(len(menus))
	p := &paper{chinese: c.rng.IntN(3) == 0, menus: menus[app]}
	p.Place = memory.Place{App: fmt.Sprint("app", app), AppID: fmt.Sprint("org.example.App", app), Title: c.Words(p.chinese, 6)}
	if app%2 == 0 {
		p.URL = "https://example.org/" + strings.ReplaceAll(c.Words(false, 4), " ", "-")
	}
	return p
}

func (c *Corpus) screen(p *paper) memory.Sample {
	for len(p.lines) < p.top+screenLines {
		p.lines = append(p.lines, c.Words(p.chinese, 4+c.rng.IntN(17)))
	}
	return memory.Sample{Place: p.Place, Text: p.menus + "\n" + strings.Join(p.lines[p.top:p.top+screenLines], "\n")}
}

// Workday calls show for eight hours of reading and editing without a break: a
// changed screen every 15 seconds, and about 400 new words a minute.
func (c *Corpus) Workday(start time.Time, show func(s memory.Sample, start, stop time.Time)) {
	const pace = 15 * time.Second
	menus := make([]string, 8)
	for i := range menus {
		menus[i] = strings.Join(c.english[200+i*40:][:40], "\n")
	}
	papers := []*paper{c.open(menus)}
	for at := start; at.Before(start.Add(8 * time.Hour)); at = at.Add(pace) {
		p := papers[0]
		switch n := c.rng.IntN(100); {
		case n < 12:
			papers = slices.Insert(papers[:min(len(papers), 7)], 0, c.open(menus))
		case n < 25:
			i := c.rng.IntN(len(papers))
			papers[0], papers[i] = papers[i], papers[0]
		case n < 65:
			p.top += 5 + c.rng.IntN(12)
		case len(p.lines) > 0:
			p.lines[p.top+c.rng.IntN(3)] += " " + c.Words(p.chinese, 6)
		}
		show(c.screen(papers[0]), at, at.Add(pace))
	}
}

// A QueryKind draws searches of one kind.
type QueryKind struct {
	Name   string
	Next   func() string
	Absent bool // most find nothing
}

// Queries returns the kinds of search that cost the index differently.
func (c *Corpus) Queries() []QueryKind {
	ranked := func(words []string, from, to int) func() string {
		return func() string { return words[from+c.rng.IntN(to-from)] }
	}
	rare, middling := ranked(c.english, 20_000, vocabulary), ranked(c.english, 100, 3000)
	return []QueryKind{
		{"a common word", ranked(c.english, 0, 100), false},
		{"a rare word", rare, false},
		{"an absent word", func() string { return middling() + middling() }, true},
		{"part of a word", func() string { w := rare() + "ing"; return w[1:min(len(w), 2+c.rng.IntN(4))] }, false},
		{"two words", func() string { return middling() + " " + middling() }, false},
		{"a common Chinese word", ranked(c.chinese, 0, 100), false},
		{"a rare Chinese word", ranked(c.chinese, 20_000, vocabulary), false},
	}
}
