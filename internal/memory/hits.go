package memory

import (
	"math/bits"
	"slices"
	"strings"
	"time"
)

const (
	// Screens of one document are near-identical if they share this much of their text.
	nearIdenticalPercent = 80
	// sittingGap is the longest break within one sitting at a document.
	sittingGap = 30 * time.Minute
)

// A screen is an entry that holds every word of a query.
type screen struct {
	record
	Place
	pieces []string
	words  []wordSet // of each piece

	shown   map[string]bool // the pieces, and whether each holds a word
	matches bool            // whether any does, and not only the title or URL
	size    int             // their bytes
}

func newScreen(r record, p Place, pieces []string, words []wordSet) *screen {
	s := &screen{record: r, Place: p, pieces: pieces, words: words, shown: make(map[string]bool, len(pieces))}
	for i, piece := range pieces {
		if _, seen := s.shown[piece]; !seen {
			s.shown[piece] = words[i] != 0
			s.matches = s.matches || words[i] != 0
			s.size += len(piece)
		}
	}
	return s
}

// A hitList makes the results of a search from its screens, which come newest first.
type hitList struct {
	Results
	view    View
	query   query
	limit   int
	screens []*screen // of each hit
}

// add folds a screen into an earlier hit, or makes it a new one.
func (h *hitList) add(s *screen) {
	if i := slices.IndexFunc(h.screens, s.foldsInto); i >= 0 {
		hit := &h.Hits[i]
		hit.Similar++
		hit.Folded = append(hit.Folded, s.id)
		return
	}
	if h.More = len(h.screens) == h.limit; h.More {
		return
	}
	h.screens = append(h.screens, s)
	h.Hits = append(h.Hits, Hit{
		ID: s.id, Start: h.view.time(s.start), End: h.view.time(s.stop), Place: s.Place,
		Excerpt: h.query.highlight(s.excerpt(h.query)),
	})
}

// excerpt prefers the neighbourhood of the piece that holds the most words.
func (s *screen) excerpt(q query) string {
	best, most := 0, 0
	for i, words := range s.words {
		if n := bits.OnesCount64(uint64(words)); n > most {
			best, most = i, n
		}
	}
	from, to := best, best
	for size := 0; from > 0 && size < 2*excerptRunes; size += len(s.pieces[from]) {
		from--
	}
	for size := 0; to < len(s.pieces) && (to <= best+1 || size < 4*excerptRunes); to++ {
		size += len(s.pieces[to])
	}
	if len(q) > 1 && most < len(q) {
		from, to = 0, len(s.pieces)
	}
	return q.excerpt(strings.Join(s.pieces[from:to], ""))
}

// foldsInto reports whether s adds nothing to a newer hit: it is nearly the same
// screen, or the same passage of the same document in one sitting.
func (s *screen) foldsInto(hit *screen) bool {
	if s.App != hit.App || s.AppID != hit.AppID || s.URL != hit.URL || !sameTitle(s.Title, hit.Title) {
		return false
	}
	samePassage := hit.start-s.start < sittingGap.Milliseconds() && (s.matches || !hit.matches)
	shared := 0
	for piece, matches := range s.shown {
		if _, ok := hit.shown[piece]; ok {
			shared += len(piece)
		} else if matches {
			samePassage = false
		}
	}
	return samePassage || shared*100 >= max(s.size, hit.size)*nearIdenticalPercent
}

// sameTitle ignores the marks that editors add for unsaved changes.
func sameTitle(a, b string) bool {
	const marks = "*•● "
	return strings.Trim(a, marks) == strings.Trim(b, marks)
}
