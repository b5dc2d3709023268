package policy

import "strings"

const (
	shortestCard = 13
	longestCard  = 19
)

// A digitGroup is an unbroken run of digits in a text.
type digitGroup struct {
	from, to int
	digits   []byte // their values
}

// isCardNumber reports whether text is one payment card number and nothing else.
func isCardNumber(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) >= shortestCard && len(text) <= 8*longestCard && MaskCards(text, "") == ""
}

// MaskCards puts masked in place of payment card numbers, written whole or in
// groups. Groups may be on separate lines, as the fields of a form are.
func MaskCards(text, masked string) string {
	var out strings.Builder
	at := 0
	groups := digitGroups(text)
	for i := range groups {
		// Candidates may overlap, since one in ten passes the check by chance.
		if n := cardLength(text, groups[i:]); n > 0 {
			if groups[i].from >= at {
				out.WriteString(text[at:groups[i].from] + masked)
			}
			at = max(at, groups[i+n-1].to)
		}
	}
	return out.String() + text[at:]
}

func digitGroups(text string) []digitGroup {
	var groups []digitGroup
	for i, r := range text {
		zero := '0'
		if r >= '０' {
			zero = '０'
		}
		if r < zero || r > zero+9 {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].to != i {
			groups = append(groups, digitGroup{from: i})
		}
		g := &groups[len(groups)-1]
		g.to, g.digits = i+len(string(r)), append(g.digits, byte(r-zero)) //nolint:gosec // It is a digit.
	}
	return groups
}

// cardLength returns how many of the first groups make a card number, or 0.
func cardLength(text string, groups []digitGroup) int {
	first := groups[0].digits
	if first[0] < 2 || first[0] > 6 || len(first) < 4 {
		return 0
	}
	var digits []byte
	length := 0
	for i, g := range groups {
		if i > 0 && (len(groups[i-1].digits) < 4 || !cardSeparator(text[groups[i-1].to:g.from])) {
			break
		}
		if digits = append(digits, g.digits...); len(digits) > longestCard {
			break
		}
		if len(digits) >= shortestCard && luhn(digits) {
			length = i + 1
		}
	}
	return length
}

func cardSeparator(gap string) bool {
	return len(gap) <= 5 && strings.Trim(gap, " \t\n-.+_|\u00a0\u2009\u202f\u3000‐‑–") == ""
}

func luhn(digits []byte) bool {
	sum := 0
	for i, d := range digits {
		n := int(d)
		if (len(digits)-i)%2 == 0 {
			n = n*2/10 + n*2%10
		}
		sum += n
	}
	return sum%10 == 0
}
